packages:
  - packages/*
  - apps/*

# Manifests name each other by plain ranges, which npm understands in a tarball or a git checkout.
linkWorkspacePackages: true
overrides:
  '@tailrace/core': workspace:*
  '@tailrace/filter': workspace:*
  '@tailrace/mongodb': workspace:*
  '@tailrace/blocking': workspace:*
  '@tailrace/reactive': workspace:*
  '@tailrace/durable': workspace:*
  '@tailrace/store-mongodb': workspace:*
  '@tailrace/catch-up': workspace:*
  '@tailrace/mirror': workspace:*
  '@tailrace/competing': workspace:*
  '@tailrace/store-redis': workspace:*
  '@tailrace/store-postgres': workspace:*
  '@tailrace/testing': workspace:*
  '@tailrace/live-query': workspace:*
  '@tailrace/opentelemetry': workspace:*
  '@tailrace/nestjs': workspace:*
  '@tailrace/starter': workspace:*
  '@tailrace/test-rig': workspace:*

allowBuilds:
  cpu-features: false
  protobufjs: false
  ssh2: false
