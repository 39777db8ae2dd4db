project: shop
workbench_version: 2025.1.1
storage:
  size_gb: 100
