@"%~dp0python.exe" -s -m xlnn %*
