"""CSV files, workbooks and in-memory cells as tables whose cells know their addresses."""
