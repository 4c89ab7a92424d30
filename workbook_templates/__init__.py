"""Example workbooks. Installed as xlnn.workbook_templates."""
