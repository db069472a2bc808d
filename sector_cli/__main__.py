from sector_cli.cli.app import main

main()
