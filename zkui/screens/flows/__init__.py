"""What a key sets going, a file each: `start(browser)`, or the function that the key names.

They are imported on first use. `start` runs before the next key is routed, so it must have pushed
its first screen when it returns, or text typed ahead would reach the browser as commands.
"""
