"""One module for each kind of system.

The web process imports these modules, so each imports its models only inside the functions that load them.
"""
