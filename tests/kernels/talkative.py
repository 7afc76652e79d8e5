"""A worker without torch that runs its argument at the first call: talkative.py STATEMENTS"""

import os
import sys

os.write(3, b'{"protocol": 1}\n')
os.read(3, 1 << 16)
exec(sys.argv[1])
