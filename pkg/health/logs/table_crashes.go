package logs

import "github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"

// ofCrashes are worth quoting, but fit no reason of their own.
var ofCrashes = []signature{
	// The kernel and the container runtime.
	{reason: reason.CrashLoop, problem: "finds its port in use",
		match: oneOf(`(?:listen (?:tcp|udp)[46]? [\w.:\[\]]+: )?(?:bind: )?[Aa]ddress already in use`)},
	{reason: reason.CrashLoop, problem: "has too many open files", match: oneOf(`(?i)too many open files`)},
	{reason: reason.CrashLoop, problem: "cannot start another thread",
		match: oneOf(`failed to create new OS thread`, `pthread_create failed`, `fork: (?:retry: )?[Rr]esource temporarily unavailable`)},
	{reason: reason.CrashLoop, problem: "is built for another processor",
		match: oneOf(`exec format error`, `can only be run on \w+ processors`, `CPU does not support x86-64-v\d`)},
	{reason: reason.CrashLoop, problem: "cannot run a program that it needs", traits: atExit,
		match: oneOf(`exec `+filePath+`: no such file or directory`, `executable file not found`, `error while loading shared libraries`)},
	{reason: reason.CrashLoop, problem: "cannot use its volume", match: oneOf(`(?i)input/output error`, `structure needs cleaning`)},
	{reason: reason.CrashLoop, problem: "cannot write to a file system", traits: atExit, match: oneOf(`(?i)read-only file system`)},
	{reason: reason.CrashLoop, problem: "cannot use the node's packet filter or devices", traits: atExit,
		match: oneOf(`can't initialize ip6?tables table`, `could not find iptables backend`, `Cannot open TUN/TAP dev`,
			`Kernel and userspace incompatible`)},
	{reason: reason.CrashLoop, problem: "lacks a permission on its node", traits: atExit,
		match: oneOf(`(?:(?:open|mkdir|stat) ` + filePath + `: |bind: |RTNETLINK answers: )?` +
			`(?:[Pp]ermission denied|[Oo]peration not permitted)`)},

	// etcd.
	{reason: reason.CrashLoop, problem: "is no longer a member of its cluster", match: oneOf(`permanently removed from the cluster`)},
	{reason: reason.CrashLoop, problem: "cannot join its cluster", traits: atExit,
		match: oneOf(`has already been bootstrapped`, `member count is unequal`, `error validating peerURLs`)},
	{reason: reason.CrashLoop, problem: "is older than its data",
		traits: atExit, match: oneOf(`invalid downgrade`, `cluster cannot be downgraded`)},
	{reason: reason.CrashLoop, problem: "finds its data locked by another process",
		match: oneOf(`file already locked`, `db file is flocked by another process`, `another etcd process is using`, `lock DB directory`)},
	{reason: reason.CrashLoop, problem: "waits long for its disk",
		match: oneOf(`slow fdatasync`, `wal: sync duration`, `leader is overloaded likely from slow disk`)},

	// Clients of an API server, CoreDNS, calico, Cilium and metrics-server.
	{reason: reason.CrashLoop, problem: "needs an API that the cluster does not serve",
		match: oneOf(`no matches for kind "\w+" in (?:version|group) "[\w./-]+"`)},
	{reason: reason.CrashLoop, problem: "needs an API that the cluster does not serve", traits: atExit,
		match:   oneOf(`unable to retrieve the complete list of server APIs`, `the server could not find the requested resource`),
		details: []*pattern{oneOf(`[a-z][a-z0-9.-]+\.[a-z]+/v\d(?:(?:alpha|beta)\d)?:`)}},
	{reason: reason.CrashLoop, problem: "forwards queries to itself",
		match: oneOf(`plugin/loop: Loop`), details: []*pattern{oneOf(`detected for zone "[\w.-]+"`)}},
	{reason: reason.CrashLoop, problem: "finds no address of its own on its node",
		match: oneOf(`Couldn't autodetect an IPv[46] address`, `is already using the IPv[46] address`,
			`required IPv[46] PodCIDR not available`)},
	{reason: reason.CrashLoop, problem: "cannot scrape the nodes", traits: vague,
		match: oneOf(`Failed to scrape node`), details: []*pattern{oneOf(`request failed, status: "\d{3} [A-Za-z ]{1,24}"`)}},

	// The Go runtime.
	{reason: reason.CrashLoop, problem: "panics", traits: atExit,
		match: oneOf(`runtime error: invalid memory address or nil pointer dereference`,
			`runtime error: (?:index out of range|slice bounds out of range|integer divide by zero)`,
			`assignment to entry in nil map`, `(?:close of|send on) closed channel`, `panic: interface conversion`,
			`fatal error: (?:concurrent map (?:writes|read and map write|iteration and map write)|stack overflow|all goroutines are asleep)`)},
}

// ofEndings say only how a program ended.
var ofEndings = []signature{
	{reason: reason.CrashLoop, problem: "gives up waiting for its caches", traits: atExit | vague,
		match: oneOf(`timed out waiting for caches? to (?:be synced|sync)`, `(?i)failed to wait for (?:[\w-]+ )?caches to sync`)},
	{reason: reason.CrashLoop, problem: "cannot finish starting",
		traits: atExit | vague | explained, match: oneOf(`PostStartHook "[\w/-]+" failed`)},
	{reason: reason.CrashLoop, problem: "loses its leadership", traits: atExit | vague, match: lostLease},
	{reason: reason.CrashLoop, problem: "gives up waiting", traits: atExit | vague,
		match: oneOf(`context deadline exceeded`, `timed out waiting for the condition`)},
}
