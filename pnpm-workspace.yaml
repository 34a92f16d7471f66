packages:
  - packages/*
  - apps/*

# Manifests name each other by plain ranges, which npm understands in a tarball or a git checkout.
linkWorkspacePackages: true
# `npm run sync` writes the lines for @tailrace packages.
overrides:
  '@tailrace/blocking': workspace:*
  '@tailrace/catch-up': workspace:*
  '@tailrace/competing': workspace:*
  '@tailrace/core': workspace:*
  '@tailrace/durable': workspace:*
  '@tailrace/filter': workspace:*
  '@tailrace/live-query': workspace:*
  '@tailrace/messaging': workspace:*
  '@tailrace/mirror': workspace:*
  '@tailrace/mongodb': workspace:*
  '@tailrace/mongoose': workspace:*
  '@tailrace/nestjs': workspace:*
  '@tailrace/opentelemetry': workspace:*
  '@tailrace/reactive': workspace:*
  '@tailrace/sink-kafka': workspace:*
  '@tailrace/sink-opensearch': workspace:*
  '@tailrace/sink-postgres': workspace:*
  '@tailrace/sink-webhook': workspace:*
  '@tailrace/starter': workspace:*
  '@tailrace/store-mongodb': workspace:*
  '@tailrace/store-postgres': workspace:*
  '@tailrace/store-redis': workspace:*
  '@tailrace/sync': workspace:*
  '@tailrace/test-rig': workspace:*
  '@tailrace/testing': workspace:*

allowBuilds:
  cpu-features: false
  protobufjs: false
  ssh2: false
