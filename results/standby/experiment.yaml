lab: primary-backup
standby: [hot, cold]
seeds: 20
