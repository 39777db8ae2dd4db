project: shop
workbench_version: 2025.4.1
storage:
  type: ceph
  size_gb: 200
