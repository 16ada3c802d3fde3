apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata: {name: vision}
spec:
  budgets:
    - {name: monthly, scope: User, resource: nvidia.com/gpu, hours: 12000, whenSpent: UseIdleQuota}
