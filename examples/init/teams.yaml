# For `sluiceway init`: each team's share of the cluster. These get a half, a quarter and a quarter.
vision: 2
speech: 1
robotics: {share: 1, namespaces: [robotics, robotics-dev], groups: [robot-lab], users: [ada@example.com]}
