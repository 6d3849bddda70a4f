"""The uav-detect command. Each command imports its libraries when it runs."""
