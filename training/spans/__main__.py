import argparse
import logging
from pathlib import Path

from training.spans import train

parser = argparse.ArgumentParser(prog="python -m training.spans", description="Remake the span reader's weights.")
parser.add_argument("data", type=Path, help="the folder of gold sets")
parser.add_argument("work", type=Path, help="a folder for what is slow to make; empty it to start afresh")
arguments = parser.parse_args()
logging.basicConfig(format="%(asctime)s %(message)s")
logging.getLogger("training").setLevel(logging.INFO)
train(arguments.data, arguments.work)
