"""The program that `door.time_door` runs. It starts as a command does, and imports no more."""

import pickle
import sys

from appliance.errors import HandgateError
from appliance.hardware.vision_launch import launch

if __name__ == "__main__":
    launched = launch()
    from appliance.speed.visits import time_visits

    try:
        pickle.dump(time_visits(pickle.load(sys.stdin.buffer), launched), sys.stdout.buffer)
    except HandgateError as error:
        sys.exit(f"handgate: {error}")
