# Whole numbers, with their defaults. A run sets one as own.NAME, and main.ts imports it from settings.generated.ts.
settings:
  chances: 2

# Variables that main.ts exports. Each is summed over the motes into the column own_NAME.
metrics: [requeued]

# Files of yours in place of our layers: mac, sync, routing, setup, traffic or schedule.
layers: {}
