"""The use cases, and the ports that they need. The command line and the Lambdas both call these."""
