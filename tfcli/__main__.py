from tfcli.main import main

main(prog_name="tfportal")
