from xlnn.cli import main

main()
