"""One module for each command, and the steps that the commands share: scan, sift and publish."""
