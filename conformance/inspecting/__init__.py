"""The `inspect` command: is this file sound?"""
