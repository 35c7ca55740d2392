package logs

import (
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// ofResources are the kernel's and the Go runtime's. A file's name is left out, since each run may fail on another.
var ofResources = []signature{
	{reason: reason.CrashLoop, problem: "cannot watch more files on its node", traits: atExit,
		match: oneOf(`(?i)no space left on device`), given: oneOf(`(?i)inotify|fsnotify|(?:file |create |add )watch(?:er)?\b`)},
	{reason: reason.DiskFull, problem: "has no space left on a volume",
		match: oneOf(`(?i)no space left on device`, `(?i)disk quota exceeded`), unless: oneOf(`(?i)inotify|fsnotify`)},
	{reason: reason.OutOfMemory, problem: "gets no more memory", traits: atExit,
		match: oneOf(`(?:runtime|fatal error): out of memory`, `(?i)cannot allocate memory`)},
}

// storeError is why etcd-backup-restore cannot use a store or what is in it.
var storeError = oneOf(`storage container name not specified`, `missing storage container name`, `unsupported storage provider`,
	`missing environment variable [A-Z_]+\b`, `\bNoSuch(?:Bucket|Key)\b`, `\b(?:Container|Blob)NotFound\b`,
	`(?:bucket|object) doesn't exist`,
	`no base snapshot found`, `expected sha256`, `snapshot (?:is )?missing hash`, `mismatched event revision`, `database space exceeded`,
	`unable to decompress the snapshot`, `gzip: invalid (?:header|checksum)`, `unexpected EOF`, `permission denied`,
	`etcdserver: (?:too many learner members in cluster|unhealthy cluster|Peer URLs already exists|request timed out)`,
	`holds the file lock`, `BackupBucket is unreachable`, `fail below revision`, `revision is less than`)

// ofRestoring are etcd-backup-restore's. etcd-wrapper only says that it waits for them.
var ofRestoring = []signature{
	{reason: reason.RestoreFailed, problem: "finds another etcd's volume mounted",
		match: oneOf(`wrong (?:ETCD )?volume is mounted`)},
	{reason: reason.RestoreFailed, problem: "cannot restore etcd from its backup",
		match: oneOf(`error while restoring corrupt data`, `(?i)failed to restore (?:snapshot|from the base snapshot|the etcd database)`,
			`Restoration failed`),
		traits: explained, details: []*pattern{restoreStep, storeError, cloudRefusal, certificateError, networkError}},
	{reason: reason.RestoreFailed, problem: "cannot add its member to the etcd cluster",
		match:  oneOf(`unable to add (?:a|the member as) learner`, `error while adding member as a learner`),
		traits: atExit | explained, details: []*pattern{storeError, certificateError, networkError}},
	{reason: reason.RestoreFailed, problem: "cannot initialise etcd's data",
		match:  oneOf(`Failed initialization`, `initializer failed`, `failed to create initializer object`),
		traits: explained, details: []*pattern{restoreStep, storeError, cloudRefusal, certificateError, networkError}},
	{reason: reason.RestoreFailed, problem: "cannot open the store of etcd's backups", traits: atExit | explained,
		match:   oneOf(`(?i)failed to create (?:restore )?snapstore`),
		details: []*pattern{storeError, cloudRefusal, certificateError, networkError}},
}

var restoreStep = oneOf(`failed to create snapstore`, `unable to fetch snapstore`, `unable to get snapshots from store`,
	`failed to get latest set of snapshot`, `failed to (?:fetch|read events data from|parse contents from) (?:the base|delta) snapshot`,
	`failed to apply events to etcd`, `unable to check integrity of snapshot`, `snapshot revision verification failed`,
	`unable to remove the member`)

// ofEtcd are etcd's, bbolt's and raft's, and those of Prometheus's database.
var ofEtcd = []signature{
	{reason: reason.EtcdFull, problem: "has exceeded its quota", traits: lasting,
		match: oneOf(`alarm raised`, `alarm activated`), given: oneOf(`NOSPACE`)},
	{reason: reason.EtcdFull, problem: "has exceeded its quota", traits: lasting,
		match: oneOf(`alarm NOSPACE raised`, `ALARM NOSPACE`, `exceeded backend quota`, `etcdserver: no space`,
			`due to an alarm.?:? ?NOSPACE`)},
	{reason: reason.EtcdFull, problem: "cannot write, because etcd is full", peer: snapshot.PeerEtcd, traits: ofPeer | talks,
		match: oneOf(`(?:etcdserver: )?(?:mvcc: )?database space exceeded`)},

	{reason: reason.EtcdSplit, problem: "belongs to another cluster than its peers",
		match: oneOf(`(?i)cluster ID mismatch`)},

	{reason: reason.DataCorrupt, problem: "has a damaged database",
		match: oneOf(`freepages: failed to get all reachable pages`, `invalid freelist page`, `invalid page type`, `page \d+ already freed`,
			`above high water mark`, `assertion failed: [Pp]age(?: expected to be)?`, `cannot free page 0 or 1`,
			`detected (?:duplicated|overlapped) free`,
			`failed to unmarshal mvccpb\.KeyValue`, `range failed to find revision pair`)},
	{reason: reason.DataCorrupt, problem: "has a damaged database",
		match: oneOf(`invalid database`, `checksum error`, `version mismatch`, `file size too small`),
		given: oneOf(`(?:failed to|cannot) open (?:database|snapshot backend)`, `\bbb?olt\b`)},
	{reason: reason.DataCorrupt, problem: "has a damaged database", traits: atExit,
		match: oneOf(`invalid database`, `failed to restore mvcc store`)},
	// bbolt maps its file into memory, and trusts it.
	{reason: reason.DataCorrupt, problem: "has a damaged database", traits: atExit, given: oneOf(`go\.etcd\.io/bbolt`),
		match: oneOf(`runtime error: (?:index|slice bounds) out of range`, `fatal error: fault`, `runtime error: makeslice`)},
	{reason: reason.DataCorrupt, problem: "has a damaged write-ahead log",
		match: oneOf(`wal(?:pb)?: crc mismatch`, `wal: (?:file not found|snapshot (?:not found|mismatch)|conflicting metadata found)`,
			`wal: (?:slice bounds out of range|max entry size limit exceeded)`, `failed to read WAL, cannot be repaired`,
			`failed to repair WAL`, `read wal error`, `Was the raft log corrupted, truncated, or lost`, `missing log entry`,
			`conflict with committed entry`),
		details: []*pattern{oneOf(`wal(?:pb)?: crc mismatch`, `unexpected EOF`)}},
	{reason: reason.DataCorrupt, problem: "has a damaged write-ahead log", traits: atExit,
		match: oneOf(`proto: (?:illegal|wrong) wireType`, `proto: \w+: (?:illegal tag|wiretype end group)`, `unexpected EOF`),
		given: oneOf(`\bWAL\b`, `\bwal\b`, `discovery failed`, `etcdmain`)},
	{reason: reason.DataCorrupt, problem: "has a damaged write-ahead log", traits: atExit,
		match: oneOf(`is out of range \[`), given: oneOf(`state\.commit`, `tocommit`)},
	{reason: reason.DataCorrupt, problem: "has a damaged or missing snapshot", traits: atExit | explained,
		match: oneOf(`(?:failed to recover v3|recovering) backend from snapshot`, `failed to find database snapshot file`,
			`snap: (?:crc mismatch|snapshot file doesn't exist|empty snapshot)`)},
	{reason: reason.DataCorrupt, problem: "has other data than its peers", traits: lasting,
		match: oneOf(`alarm raised`, `alarm activated`), given: oneOf(`CORRUPT`)},
	{reason: reason.DataCorrupt, problem: "has other data than its peers", traits: lasting,
		match: oneOf(`alarm CORRUPT raised`, `ALARM CORRUPT`, `found data inconsistency with peers`)},
	{reason: reason.DataCorrupt, problem: "cannot write, because etcd's data is damaged", peer: snapshot.PeerEtcd, traits: ofPeer | talks,
		match: oneOf(`etcdserver: corrupt cluster`)},
	{reason: reason.DataCorrupt, problem: "has a damaged database", traits: atExit, // Prometheus
		match: oneOf(`corruption in (?:segment|head chunk file)`, `corrupted block`, `invalid magic number`, `invalid checksum`,
			`segments are not sequential`, `out of sequence m-mapped chunk`, `found unsequential head chunk files`),
		details: []*pattern{oneOf(`(?i)opening storage failed`)}},
}

var (
	// A key's name is left out: it is the owner's, and each attempt may fail on another.
	decryptionFailure = oneOf(`failed to decrypt (?:data|DEK)`, `unable to transform (?:key|from storage)`, `no matching prefix found`,
		`no matching key was found for the provided \w+ transformer`, `identity transformer tried to read encrypted data`,
		`data from the storage is not transformable`, `invalid padding on input`)
	decryptionError = oneOf(`invalid padding on input`, `cipher: message authentication failed`, `no matching prefix found`,
		`no matching key was found for the provided \w+ transformer`, `invalid PKCS7 data`, `tried to read encrypted data`,
		`output array was not large enough for encryption`, `the stored data (?:is not a multiple of the block size|was shorter)`)
)

// ofEncryption are the generic API server's.
var ofEncryption = []signature{
	{reason: reason.DecryptionFailed, problem: "cannot read what the API server cannot decrypt",
		peer: snapshot.PeerAPIServer, traits: ofPeer,
		match: decryptionFailure, given: oneOf(`Internal error occurred`), details: []*pattern{decryptionError}},
	{reason: reason.DecryptionFailed, problem: "cannot decrypt what is in etcd",
		match: decryptionFailure, details: []*pattern{decryptionError, networkError, oneOf(noSocket)}},
	{reason: reason.DecryptionFailed, problem: "cannot use its KMS provider",
		match:   oneOf(`healthz check for KMS Provider`, `\[-\]kms-provider(?:s|-\d+) failed`),
		details: []*pattern{cloudRefusal, networkError, oneOf(noSocket)}},
}
