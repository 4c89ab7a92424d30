"""Descriptions of cells, which the workbook, text and live writers all share."""
