# 2 blocks of 2 racks of 4 nodes, for `sluiceway sandbox --racks` and `sluiceway simulate -f`.
kind: Racks
levels:
  - {nodeLabel: example.com/block, count: 2}
  - {nodeLabel: example.com/rack, count: 2}
nodes: 4
allocatable: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8}
labels: {example.com/pool: gpu}
