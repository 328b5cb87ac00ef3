from pcreport.cli import main

main()
