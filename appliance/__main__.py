"""`python -m appliance` is the `handgate` command."""

from appliance.cli.main import main

main()
