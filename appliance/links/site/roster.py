"""Asks the site how its doors are."""

from appliance.links.site.joining import site_settings
from appliance.links.site.server import Member, server_of
from appliance.store.home import Home


def roster_of(home: Home) -> list[Member]:
    """With times in the site's zone."""
    with server_of(site_settings(home)) as server:
        zone = home.timebook.workdays.zone
        return [x._replace(seen=x.seen and x.seen.astimezone(zone)) for x in server.roster()]
