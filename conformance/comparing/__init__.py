"""The `compare` command: does this Python command behave the same on each target?"""
