# The mutants that break no promise: by file, each reason with the mutants that it excuses.

host/cluster/reliable.ts:
  It only moves the time of a repeat:
    - "send: channel.unacked.set(envelope.number, envelope).size === 1 is true"
    - "receive: channel.unacked.size < before is true"
  An old message is kept in a place that is never read:
    - "receive: number > channel.deliveredCount is true"
  The timer then runs with nothing to repeat:
    - "watch: channel.unacked.size === 0 is false"
  It only sends more messages, which their receivers bear:
    - "watch: left-- === 0 is false"

host/coordination/mutex.ts:
  With nobody waiting, `enter` does nothing:
    - "receive: this.isWaiting is true"
  A request that comes while it is inside has a later stamp anyway:
    - "goesBefore: !this.isWaiting is false"
  A release always finds its holder in the line:
    - "receive: this.line.shift() !== undefined is true"

host/coordination/bully.ts:
  Under faults the lab always asks for pings:
    - "follow: this.pingEveryS !== undefined is true"
  The leader pings itself, and answers:
    - "follow: leader !== this.port.id is true"
  It wins one time-out later:
    - "elect: higher.every((id) => id === dead) is false"
  It only holds more elections, which the same process wins:
    - "receive: !this.isElecting is true"
    - "receive: this.isElecting is true"

host/coordination/rpc.ts:
  More calls are under way at once, and none runs twice:
    - "call: underWay.size >= window is false"
  It keeps asking, and gets an outcome once the faults heal:
    - "call: call.silentTries++ < tries is true"
  Old replies stay on the disk, below the floor:
    - "raiseFloor: no disk.write(outcomeKeyOf(caller, number))"

host/coordination/commit/accounts.ts:
  It writes the same balance again:
    - "commit: amount !== 0 is true"

host/coordination/commit/coordinator.ts:
  Participants ignore the reply that it leaves out:
    - 'receive: step === "recovered" is false'
  Deleting from the set still happens, and a repeat leaves its size alone:
    - "receive: missing.delete(from) is true"
    - "receive: missing.delete(from) is true (2)"
    - "receive: missing.delete(from) is true (3)"
  An ack comes only after a decision has been announced:
    - "receive: isDecision(step) is true"
  The record stays, and after a crash its decision is announced again:
    - "receive: no this.port.disk.write(LOG + id)"
  Two-phase commit gains a round that its participants answer:
    - "proceed: this.phases === 2 is false"

host/coordination/commit/participant.ts:
  It tells itself what it knows:
    - "tell: to !== this.port.id is true"

host/coordination/paxos/acceptor.ts:
  An election only comes later:
    - "constructor: this.promised > 0 is true"
    - "onPrepare: proposer !== this.leaseHolder is true"
  It writes the same promise again:
    - "promise: ballot > this.promised is true"

host/coordination/paxos/leader.ts:
  The server forgets a leader as it ends, and gives it no more commands:
    - "propose: this.isOver is false"
  Commands no longer share their messages and their sync:
    - "propose: this.isFlushDue is false"
  An older grant only shortens the lease, and the count of safe entries never falls:
    - "onAccepted: isLatest is true"
  It only changes how soon a follower is sent what it lacks, and the heartbeat sends that anyway:
    - "onAccepted: through < this.last is true"
    - "onAccepted: hasGained is true"
    - "onAccepted: through >= follower.sent is true"
    - "flush: follower.sent >= Math.max(this.log.snapshot.index, follower.has) is false"
    - "flush: follower.has >= this.log.applied is false"
  A master that has no lease yet gives up sooner:
    - "beat: this.port.now() > this.electedAt + this.options.leaseS is true"
  What a majority has safely is chosen, whoever leads now:
    - "advance: this.isOver is false"

host/coordination/paxos/log.ts:
  A ballot has one command for an entry, and a later ballot's is the chosen one:
    - "put: index <= this.applied is false"
    - "put: this.at(index)?.ballot === entry.ballot is false"
  It only takes more snapshots:
    - "applyThrough: this.applied - this.snapshot.index >= Math.max(this.snapshotEvery, this.machine.size) is true"
  Entries that the snapshot covers stay on the disk, and are never applied:
    - "keep: no this.disk.write(`log/${index}`)"

host/coordination/paxos/replica.ts:
  It stands again only once its own lease has run out:
    - "watch: acceptor.master === port.id is false"
  It is for a cell of one replica, and this one has five:
    - "stand: replicas.length === 1 is false"
  A second promise replaces the first, and the candidate only asks itself again:
    - "onPromise: campaign.promises.has(from) is false"

host/coordination/lock/server.ts:
  It only adds marks to the diagram:
    - "constructor: this.master !== undefined is true"
  A deposed master's timers find its leader ended, so they propose nothing:
    - "beginEpoch: this.leader === leader is true"

host/coordination/lock/database.ts:
  The master holds the path's turn from its own look at the instance until this one:
    - "carryOut: node?.stat.instance === command.instance is true"
  The master drops such a call as it comes, and one that it has passed on may take effect:
    - "call: number < record.floor is false"
  The master never proposes a call that has a result:
    - "call: known !== undefined is false"

host/coordination/lock/master.ts:
  It only looks once more at what has not changed:
    - "onApplied: after?.delay !== before?.delay is true"
    - "onApplied: after === null is true"
    - "removeIfOrphaned: !namespace.nodes.get(path)?.stat.isEphemeral is false"
  A ticket with no action is skipped:
    - "propose: then !== undefined is true"
  With nobody left to acknowledge, no action waits:
    - "acknowledge: !this.unacknowledged.delete(session) is false"
  The client takes one session, and the spare one expires:
    - "welcome: known === null is false"
    - "welcome: known !== undefined is false"
  The database checks the same, when the call reaches it:
    - "onCall: this.callsUnderWay.has(key) is false"
    - "onCall: number < (this.database.sessions.get(session)?.floor ?? 0) is false"
    - "plan: !this.database.sessions.has(session) is false"
    - 'change: result.refusal === "session-expired" is false'
    - "removeIfOrphaned: namespace.hasChildren(path) is false"
  A read then waits its turn and goes through the log:
    - "serve: mayChange is true"
  Holders only hear of more conflicting requests:
    - 'change: result.refusal === "busy" is true'
  A TryAcquire gets its logged refusal later:
    - "change: call.waits is true"
  A call that changes nothing goes through the log:
    - 'change: call.call === "acquire" ? call.waits && result.refusal === "busy" : call.call === "close" ? !call.mayHoldLock : call.call === "open" && result.handle !== undefined && node === undefined is false'
  A master without a lease leaves more calls for their clients to repeat:
    - "change: isHarmless is true"

host/coordination/lock/sessions.ts:
  It only changes how soon a lease or a notice is sent, and the client asks again:
    - "onKeepAlive: session.unheard.length === 0 is true"
    - "onKeepAlive: session.last === undefined is false"
    - "onKeepAlive: !isAck is false"
    - "notify: session.unheard.push({ notice, onHeard }) === 1 is true"
    - "notify: session.unheard.length === 2 is true"
    - "review: isHolding() is true"
    - "review: isHolding() is true (2)"
  The client counts a lease from the KeepAlive that is answered, so an old one gives it less:
    - "onKeepAlive: sentAt > (session.last?.sentAt ?? Number.NEGATIVE_INFINITY) is true"
  The set only serves to tidy up after a session:
    - "invalidate: path === undefined is true (2)"

host/coordination/lock/link.ts:
  Every read goes to the master:
    - "call: cached !== undefined is false"
  It only changes where and how soon the client asks again:
    - "receive: !this.isReferred is true"
    - "receive: from === this.server is true"
    - "receive: from === this.server is true (2)"
    - "keepAlive: !isAck is true"
    - "keepAlive: this.silentTries >= 2 is true"
    - "flush: this.hasLeaseThisEpoch is true"
    - "flush: this.silentTries === 0 is true"
    - "onLease: server !== this.server is false"
    - "becomeSafe: wasWaiting is true"
  Only a request with a session is answered with a new epoch:
    - "receive: this.session !== undefined is true"
  The master checks the session and the epoch of every call:
    - "sendCall: !this.hasLeaseThisEpoch is false"
    - "sendCall: session === undefined is false"
    - 'sendCall: this.state !== "safe" is false'
  The master still sends the invalidation, and the cache serves nothing without a lease:
    - 'onResult: this.state === "safe" is true'
  No number is at most undefined, so the next clause fails:
    - "onResult: cacheUpTo !== undefined is true"
  A proxy's KeepAlive waits until its guests have dropped their copies:
    - "keepAlive: this.hasLeaseThisEpoch is false"
  Each invalidation empties the whole cache:
    - "flush: path === undefined is true"
  It misses an answer, and asks again:
    - "onLease: endsAt > this.leaseEndsAt is false"
    - "onLease: sentAt === this.lastSentAt is false"
    - "onLease: notices.length === 0 is true"
  A lease that has run out serves no read, and its timer fires at once:
    - "onLease: this.leaseEndsAt > port.now() is true"
  The client only hears more often that it is safe:
    - 'becomeSafe: before === "jeopardy" is true'
  It stays in jeopardy, with no lock and no cache, until a master answers:
    - 'watchLease: this.state !== "safe" is false'

host/coordination/lock/proxy.ts:
  Its guests' sessions expire sooner, which any session may:
    - 'onSession: event === "expired" is true'
  Its guests only hear of more fail-overs:
    - 'onSession: event === "master-failed-over" is true'
  A guest is welcomed early, and gets no lease until the proxy has one:
    - "serve: this.leaseS() > 0 is true"
  The client takes one session, and the spare one expires:
    - "admit: known !== undefined is false"

host/storage/replication/quorum.ts:
  Where quorums meet, copies of one version have one value:
    - "isNewer: a.value > b.value is true"
  The lab has repair on, and more than one replica:
    - "constructor: repairEveryS !== undefined is true"
    - "constructor: peers.length > 0 is true"
  With no key, there is nothing to delete and nobody waits:
    - "abort: key === undefined is false"
  It only sends more messages, which their receivers bear:
    - "gather: !copies.has(id) is true"
  A second answer replaces the first, and only the first resumption counts:
    - "gather: copies.has(from) is false"

host/storage/replication/cache.ts:
  It only notes, writes or waits for what needs none of that:
    - "fill: leaseS > 0 is true"
    - "fill: !port.disk.read(HAS_RUN) is true"
    - "invalidate: port.now() < this.knownFrom is true"
    - "recall: port.now() < lease.endsAt is true"
    - "store: isNew() is true"
  Under leases it always invalidates:
    - "fill: this.coherence.invalidates is true"
    - "invalidate: !this.coherence.invalidates is false"
  It only sends more messages, which their receivers bear:
    - "store: this.storing.has(call) is false"
    - "receive: !this.recalling.has(message.number) is true"
  It only changes what the cache keeps, and nothing is served past its lease:
    - "lookUp: copy !== undefined is true"
    - "receive: copy === undefined is true"
    - "receive: endsAt > port.now() is true"
    - "receive: copies.size > this.capacity is true"

host/storage/replication/primary-backup/log.ts:
  After a crash it knows of less that is committed, and is sent the rest again:
    - "commit: length > this.committed is true"
  It writes the same value again:
    - "save: this.load(name) !== value is true"

host/storage/replication/primary-backup/primary.ts:
  The role moves sooner, and a client repeats a call that was left waiting:
    - "isIdle: this.isSettled is true"
    - "isIdle: this.waiting.length === 0 is true"
  A call is logged twice, which reads skip, or waits for its repeat:
    - "serve: this.waiting.some(([, { client, number }]) => client === request.client && number === request.number) is false"
    - "serve: client === request.client is true"
    - "serve: number === request.number is true"
  A backup that does not fit names a length that it has safely in common with the primary:
    - "onAppended: fits is true"
  It only sends more messages, which their receivers bear:
    - "onAppended: !fits is true"
    - "onAppended: length < backup.from is true"
  A silent backup stays in sync, and writes wait until it is back:
    - "lead: port.now() - heardAt < SILENCE * group.secondS is true"
  A backup that lags leaves the list sooner, or one that has caught up joins it later or never:
    - "lead: this.inSync.includes(id) is false"
    - "lead: safe >= Math.max(log.committed, this.inheritedLength) is false"
    - "lead: due.length === this.inSync.length is true"
    - "lead: due.every((id) => this.inSync.includes(id)) is true"
  What every replica in sync has acknowledged is in the next primary's log too:
    - "advance: log.isAfter(this.epoch) is false"
  A read that waited is dropped, and its client repeats it:
    - "advance: this.lock.holdsLock is false"
  It only wakes the loop more often:
    - "advance: this.isIdle is true"

host/storage/replication/primary-backup/replica.ts:
  It only changes which replica a call goes to, and the client tries each in turn:
    - 'onRequest: group.writes === "remote" is false'
    - 'onRequest: group.writes === "local" is true'
    - "onRequest: !request.isForwarded is true (2)"
  It only changes when a replica asks for the lock, or gives it up:
    - 'stand: group.writes === "remote" is true'
    - "stand: group.replicas[index % group.replicas.length] !== port.id is true"
    - "stand: !inSync.includes(port.id) is true"
    - "lead: isWanted() is true"
    - "lead: primary.isIdle is true"
  It stays primary for longer, and serves nothing without the lock:
    - "lead: client.hasExpired is false"
    - "lead: client.hasExpired is false (2)"
    - "lead: log.isAfter(primary.epoch) is false"

host/storage/blocks/client.ts:
  A deposed primary goes on trying, and the lock service refuses its manifest:
    - "put: answers.includes(false) is false"

host/storage/blocks/server.ts:
  The reply of a remote call waits for a sync of its own:
    - "serve: no wait for the sync"
  It asks itself, and lacks nothing:
    - "repair: id !== own is true"
  Spare copies stay:
    - "repair: no disk.write(keyOf(block.name))"

host/storage/mapreduce/driver.ts:
  Tasks only run later, or once more:
    - "run: pass > 0 is true"
    - "run: lostAt.has(id as number) is true"
    - "spread: results[task] !== undefined is false"
    - "spread: tasksAt.get(id)?.push(task) === undefined is true"
    - "inTurn: !(yield* attempt(task, id)) is false"

host/storage/gateway/server.ts:
  It stores an empty block, or publishes the same totals again:
    - "store: fresh.length > 0 is true"
    - "publish: published === state.manifest is false"
  The lock service refuses the manifest of a primary that is fenced off:
    - "store: !(yield* this.blocks.put({ file: READINGS_FILE, index, generation }, fresh)) is false"

host/storage/gateway/sink.ts:
  It offers again what is kept, which the server skips:
    - "receive: message.count <= this.keptCount is false"
    - "receive: this.safeCount - this.keptCount >= this.mostAtOnce is true"

host/balancing/migration.ts:
  It only changes how well the load is spread. No process is lost or doubled:
    - "conditionOf: now is false"
    - 'hasRoom: condition === "idle" is false'
    - 'hasRoom: condition === "light" is false'
    - "receive: hasRoom(conditionOf(load, this.limits)) is true"
    - "receive: load.running + load.queued < message.left is true"
    - "tell: condition !== this.told is true"
    - 'keepBalancing: conditionOf(load, limits) !== "overloaded" is true'
    - 'keepBalancing: [...conditions.values()].includes("overloaded") is true'
    - "keepBalancing: !hasRoom(conditionOf(load, limits)) is true"

host/balancing/jobs/master.ts:
  It only changes where and when tasks run. Each one's result is taken once:
    - "receive: message.sentAt < (this.nodes.get(from)?.sentAt ?? message.sentAt) is false"
    - "receive: other !== node is true"
    - "receive: ended.length > 0 is false"
    - "schedule: this.isHeard(node) is true"
    - "schedule: now >= node.asideUntil is true"
    - "end: isDone is true"
    - "end: node.failures < FAILURES_TO_SET_ASIDE is false"

host/balancing/jobs/tracker.ts:
  The master ignores the end of an attempt that it has given up, and forgets none that runs:
    - "receive: message.life !== this.life is false"
    - 'receive: this.states.get(id) !== "running" is true'
  It only changes how long tasks take, or when their end is told:
    - "reckon: leftS - doneS < 1e-9 is true"
    - "reckon: computing.delete(id) is true"
    - "reckon: computing.size > 0 is true"
    - "reckon: hasFinished is true"
