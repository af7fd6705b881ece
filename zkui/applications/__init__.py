"""What applications keep in ZooKeeper: locks, service instances and configuration."""
