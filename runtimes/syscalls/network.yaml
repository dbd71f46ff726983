# Added to `program` for an evaluator that has a network: TCP and UDP over IPv4.
replaces: [socket setsockopt ioctl]
allow: [setsockopt]
by_argument:
  - {call: socket, argument: 0, equals: [1], with_host_files: EACCES}
  - {call: socket, argument: 0, equals: [2]}
  # IPv6, netlink and packets.
  - {call: socket, argument: 0, equals: [10, 16, 17], fail: EAFNOSUPPORT}
  # FIONBIO and FIONREAD.
  - {call: ioctl, argument: 1, equals: [0x5421, 0x541B]}
  # Terminal queries, and FIOCLEX.
  - {call: ioctl, argument: 1, equals: [0x5401, 0x5413, 0x802C542A, 0x5450, 0x5451], fail: ENOTTY}
