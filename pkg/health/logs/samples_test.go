package logs

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// A sample is an error on which a program gives up, and what is made of it.
type sample struct {
	err, quote string
	peer       snapshot.Peer
	ofPeer     bool
}

var (
	etcdMain  = snapshot.Peer{Kind: snapshot.PeerEtcd, Name: "etcd-main-client"}
	anyEtcd   = snapshot.Peer{Kind: snapshot.PeerEtcd}
	apiServer = snapshot.Peer{Kind: snapshot.PeerAPIServer, Name: "kube-apiserver"}
	anyAPI    = snapshot.Peer{Kind: snapshot.PeerAPIServer}
	cloud     = snapshot.Peer{Kind: snapshot.PeerCloud}
	guard     = snapshot.Peer{Kind: snapshot.PeerWebhook, Name: "guard.acme.test"}
)

const (
	getNodes   = `Get "https://kube-apiserver/api/v1/nodes?limit=500": `
	dialEtcd   = `grpc: addrConn.createTransport failed to connect to {Addr: "etcd-main-client:2379", }. Err: connection error: desc = `
	callsGuard = `failed calling webhook "guard.acme.test": failed to call webhook: Post "https://guard.acme.svc:443/check?timeout=10s": `
	hasExpired = `x509: certificate has expired or is not yet valid`
	expiredAt  = hasExpired + `: current time 2026-05-04T09:59:00Z is after 2026-05-01T00:00:00Z`
)

// samples are by reason. Each row of the table has one.
var samples = map[string][]sample{
	reason.WebhookFailing: {
		{`Failed calling webhook, failing open guard.acme.test: ` + callsGuard + `context deadline exceeded`,
			`Failed calling webhook, failing open guard.acme.test: … context deadline exceeded`, guard, true},
		{`Failed to update lock: Internal error occurred: ` + callsGuard + `context deadline exceeded`,
			`Failed to update lock … failed calling webhook "guard.acme.test" … context deadline exceeded`, guard, true},
		{`Failed to update lease: admission webhook "guard.acme.test" denied the request: no owner label`,
			`Failed to update lease: admission webhook "guard.acme.test" denied the request`, guard, true},
		{`Internal error occurred: ` + callsGuard + `tls: failed to verify certificate: x509: certificate signed by unknown authority`,
			`failed calling webhook "guard.acme.test" … x509: certificate signed by unknown authority`, guard, true},
		{`Failed calling webhook, failing closed guard.acme.test: no endpoints available for service "guard"`,
			`Failed calling webhook, failing closed guard.acme.test: no endpoints available for service "guard"`, guard, true},
		{`conversion webhook for acme.test/v1, Kind=Anvil failed: Post "https://anvils.acme.svc/convert": service "anvils" not found`,
			`conversion webhook for acme.test/v1, Kind=Anvil failed … service "anvils" not found`,
			snapshot.Peer{Kind: snapshot.PeerWebhook}, true},
		{`admission webhook "guard.acme.test" denied the request: mail bob@acme.test`,
			`admission webhook "guard.acme.test" denied the request`, guard, true},
	},
	reason.OutOfMemory: {{err: `runtime: out of memory: cannot allocate 4194304-byte block`, quote: `runtime: out of memory`}},
	reason.DiskFull: {
		{err: `write /var/etcd/data/member/wal/0.tmp: no space left on device`, quote: `no space left on device`},
		{err: `Failed initialization: error while restoring corrupt data: write /tmp/x: no space left on device`,
			quote: `no space left on device`},
	},
	reason.RestoreFailed: {
		{err: `won't initialize ETCD because wrong ETCD volume is mounted`, quote: `wrong ETCD volume is mounted`},
		{err: `Failed initialization: error while restoring corrupt data: failed to get latest set of snapshot: api error InvalidAccessKeyId: AKIA1`,
			quote: `error while restoring corrupt data: failed to get latest set of snapshot … InvalidAccessKeyId`},
		{err: `unable to add a learner in a cluster: etcdserver: too many learner members in cluster`,
			quote: `unable to add a learner … etcdserver: too many learner members in cluster`},
		{err: `Failed initialization: error while initializing: unable to fetch snapstore: NoSuchBucket`,
			quote: `Failed initialization … unable to fetch snapstore: NoSuchBucket`},
		{err: `Failed to create snapstore from configured storage provider: unsupported storage provider : S4`,
			quote: `Failed to create snapstore … unsupported storage provider`},
	},
	reason.EtcdFull: {
		{err: `alarm activated: NOSPACE`, quote: `alarm activated: NOSPACE`},
		{err: `etcdserver: alarm NOSPACE raised by peer 8e9e05c5`, quote: `alarm NOSPACE raised`},
		{`rpc error: code = ResourceExhausted desc = etcdserver: mvcc: database space exceeded`,
			`etcdserver: mvcc: database space exceeded`, anyEtcd, true},
	},
	reason.EtcdSplit: {{err: `request sent was ignored due to cluster ID mismatch (remote[1f]=ab, local=cd)`,
		quote: `cluster ID mismatch`}},
	reason.DataCorrupt: {
		{err: `invalid freelist page: 7, page type is leaf`, quote: `invalid freelist page`},
		{err: `failed to open database: checksum error`, quote: `failed to open database: checksum error`},
		{err: `failed to restore mvcc store: bad key`, quote: `failed to restore mvcc store`},
		{err: `runtime error: index out of range [9] with length 2 in go.etcd.io/bbolt`,
			quote: `runtime error: index out of range … go.etcd.io/bbolt`},
		{err: `failed to read WAL, cannot be repaired: walpb: crc mismatch`,
			quote: `failed to read WAL, cannot be repaired: walpb: crc mismatch`},
		{err: `discovery failed: proto: illegal wireType 7`, quote: `discovery failed: proto: illegal wireType`},
		{err: `8e9e state.commit 90 is out of range [10, 20]`, quote: `state.commit … is out of range [`},
		{err: `failed to recover v3 backend from snapshot: failed to find database snapshot file`,
			quote: `failed to recover v3 backend from snapshot`},
		{err: `alarm activated: CORRUPT`, quote: `alarm activated: CORRUPT`},
		{err: `8e9e found data inconsistency with peers`, quote: `found data inconsistency with peers`},
		{`rpc error: code = DataLoss desc = etcdserver: corrupt cluster`, `etcdserver: corrupt cluster`, anyEtcd, true},
		{err: `opening storage failed: /data/chunks_head/000042: invalid magic number 0`,
			quote: `opening storage failed … invalid magic number`},
	},
	reason.DecryptionFailed: {
		{`Internal error occurred: unable to transform key "/registry/secrets/shop/pin": no matching prefix found`,
			`Internal error occurred: unable to transform key … no matching prefix found`, anyAPI, true},
		{err: `failed to decrypt DEK, error: Error while dialing: dial unix /run/kms.sock: connect: no such file or directory`,
			quote: `failed to decrypt DEK … dial unix /run/kms.sock: connect: no such file or directory`},
		{err: `failed to decrypt data: cipher: message authentication failed`,
			quote: `failed to decrypt data: cipher: message authentication failed`},
		{err: `readyz: [-]kms-providers failed: rpc error: context deadline exceeded`,
			quote: `[-]kms-providers failed … context deadline exceeded`},
	},
	reason.ConfigurationRejected: {
		{err: `invalid argument "Warp=true" for "--feature-gates" flag: unrecognized feature gate: Warp`,
			quote: `unrecognized feature gate: Warp`},
		{err: `cannot set feature gate Warp to false, feature is locked to true`,
			quote: `cannot set feature gate Warp to false, feature is locked`},
		{err: `failed to initialize admission plugin "PodSecurity"`, quote: `failed to initialize admission plugin "PodSecurity"`},
		{err: `service-account-issuer "https://example.com" is already specified`, quote: `service-account-issuer … is already specified`},
		{err: `leaseDuration must be greater than renewDeadline`, quote: `leaseDuration must be greater than`},
		{err: `could not parse environment`, quote: `could not parse environment`},
		{err: `unknown flag: --insecure-port`, quote: `unknown flag: --insecure-port`},
		{err: `invalid argument "hunter2" for "--token-ttl" flag: time: invalid duration "hunter2"`,
			quote: `invalid argument … for "--token-ttl" flag: time: invalid duration`},
		{err: `flag needs an argument: --v-module`, quote: `flag needs an argument: --v-module`},
		{err: `enable-admission-plugins plugin "Doorman" is unknown`, quote: `enable-admission-plugins plugin "Doorman" is unknown`},
		{err: `"dns" is not in the list of known controllers`, quote: `"dns" is not in the list of known controllers`},
		{err: `failed to mark cidr: cidr 10.9.0.0/24 is out the range of cluster cidr 10.8.0.0/16`,
			quote: `is out the range of cluster cidr`},
		{err: `initializing profiles: creating profile for scheduler name x: FilterPlugin "Luck" does not exist`,
			quote: `initializing profiles … FilterPlugin "Luck" does not exist`},
		{err: `loading audit policy file: rules[2].level: Unsupported value: "All": supported values: "None": from file /etc/audit.yaml`,
			quote: `loading audit policy file: rules[2].level: Unsupported value: "All" … file /etc/audit.yaml`},
		{err: `error while parsing file: resources[0].providers[0].aescbc.keys[0].secret: Invalid value: "aHVudGVyMg==": too short`,
			quote: `resources[0].providers[0].aescbc.keys[0].secret: Invalid value`},
		{err: `invalid authentication configuration: jwt[0].issuer.url: Invalid value: "http://id.test": URL scheme must be https`,
			quote: `invalid authentication configuration: jwt[0].issuer.url: Invalid value … scheme must be https`},
		{err: `authorizers[1].name: Required value`, quote: `authorizers[1].name: Required value`},
		{err: `failed to read plugin config: yaml: line 4: could not find expected ':'`,
			quote: `failed to read plugin config: yaml: line 4: could not find expected ':'`},
		{err: `failed to apply admission: failed to initialize admission plugin "Doorman": no guests`,
			quote: `failed to initialize admission plugin "Doorman"`},
		{err: `error reading private key file /srv/sa.key: data does not contain a valid RSA or ECDSA private key`,
			quote: `file /srv/sa.key: data does not contain a valid RSA or ECDSA private key`},
		{err: `invalid configuration: no configuration has been provided, try setting KUBERNETES_MASTER`,
			quote: `no configuration has been provided`},
		{err: `/etc/coredns/Corefile:7 - Error during parsing: Unknown directive 'proxy'`,
			quote: `/etc/coredns/Corefile:7 - Error during parsing: Unknown directive 'proxy'`},
		{err: `plugin/forward: not an IP address or file: "dns.acme.test"`, quote: `plugin/forward: not an IP address or file`},
		{err: `plugin/forward: not an IP address, file, or valid domain: "dns..test"`,
			quote: `plugin/forward: not an IP address, file, or valid domain`},
		{err: `plugin/forward: no valid upstream addresses found`, quote: `plugin/forward: no valid upstream addresses found`},
		{err: `plugin/forward: /etc/coredns/Corefile:9 - Error during parsing: unknown property 'haste'`,
			quote: `plugin/forward: /etc/coredns/Corefile:9 - Error during parsing: unknown property 'haste'`},
		{err: `cannot serve dns://acme.test.:53 on 192.0.2.10 - it is already defined`,
			quote: `cannot serve dns://acme.test.:53 on 192.0.2.10 - it is already defined`},
		{err: `failed to verify flags: --election-timeout[100ms] should be at least as 5 times as --heartbeat-interval[90ms]`,
			quote: `failed to verify flags: --election-timeout … should be at least as 5 times as --heartbeat-interval`},
		{err: "error `no cluster named shop` initializing config '  /etc/envoy/envoy.yaml'", quote: `error … initializing config`},
		{err: `error decoding config: strict decoding error: unknown field "server.prot"`,
			quote: `error decoding config: strict decoding error: unknown field "server.prot"`},
		{err: `parallelism: Invalid value: 0: should be an integer value greater than zero`, quote: `parallelism: Invalid value`},
		{err: `--event-ttl must be greater than 0 for now`, quote: `--event-ttl must be greater than 0`},
		{err: `TLS key/cert (--cert-file, --key-file) must be provided`, quote: `--cert-file … must be`},
		{err: `POD_IP environment variable not set`, quote: `POD_IP environment variable not set`},
		{err: `unable to load client CA file: open /srv/ca/bundle.crt: no such file or directory`,
			quote: `open /srv/ca/bundle.crt: no such file or directory`},
	},
	reason.CertificateInvalid: {
		{err: `error reading CA cert file "/srv/ca.crt": expected 1 certificate, found 2`,
			quote: `error reading CA cert file "/srv/ca.crt": expected 1 certificate, found 2`},
		{`Unable to authenticate the request: ` + expiredAt,
			`Unable to authenticate the request: ` + hasExpired + ` … is after 2026-05-01T00:00:00Z`, snapshot.Peer{}, true},
		{getNodes + hasExpired + `: current time 2026-05-04T09:59:00Z is before 2026-06-01T00:00:00Z`,
			hasExpired + ` … is before 2026-06-01T00:00:00Z`, apiServer, true},
		{dialEtcd + `"transport: authentication handshake failed: ` + expiredAt + `"`,
			hasExpired + ` … is after 2026-05-01T00:00:00Z`, etcdMain, true},
		{err: expiredAt, quote: hasExpired + ` … is after 2026-05-01T00:00:00Z`},
		{getNodes + `x509: certificate is valid for a, b, not kube-apiserver`,
			`x509: certificate is valid for … not kube-apiserver`, apiServer, true},
		{getNodes + `x509: certificate specifies an incompatible key usage`,
			`x509: certificate specifies an incompatible key usage`, apiServer, true},
		{getNodes + `x509: certificate signed by unknown authority (possibly because of "x")`,
			`x509: certificate signed by unknown authority`, apiServer, false},
		{dialEtcd + `"error reading server preface: remote error: tls: unknown certificate authority"`,
			`remote error: tls: unknown certificate authority`, etcdMain, false},
		{err: `tls: private key does not match public key`, quote: `tls: private key does not match public key`},
		{err: `tls: failed to find any PEM data in key input`, quote: `tls: failed to find any PEM data in key input`},
	},
	reason.CredentialsRejected: {
		{`Unable to authenticate the request: [invalid bearer token, service account token has expired]`,
			`Unable to authenticate the request … invalid bearer token … token has expired`, snapshot.Peer{}, true},
		{`read empty token from file "/var/run/secrets/token"`, `read empty token from file`, snapshot.Peer{Kind: snapshot.PeerAPIServer}, false},
		{`api error AuthFailure: AWS was not able to validate the provided access credentials`, `AuthFailure`, cloud, false},
		{`token request: {"error":"invalid_client","error_description":"AADSTS7000222: The keys for app 'x' are expired."}`,
			`invalid_client … AADSTS7000222`, cloud, false},
		{`googleapi: Error 403: backup@acme.test does not have storage.objects.list access to the bucket`,
			`does not have storage.objects.list access`, cloud, false},
		{`could not init cloud provider "openstack": Authentication failed`, `Authentication failed`, cloud, false},
		{err: `request failed, status: "401 Unauthorized"`, quote: `401 Unauthorized`},
		{`failed to list *v1.Pod: Unauthorized`, `Unauthorized`, anyAPI, false},
		{`leases.coordination.k8s.io "x" is forbidden: User "bob@acme.test" cannot get resource "leases" in API group "coordination.k8s.io"`,
			`forbidden … cannot get resource "leases" in API group "coordination.k8s.io"`, anyAPI, false},
		{err: `request failed, status: "403 Forbidden"`, quote: `403 Forbidden`},
	},
	reason.DependencyUnreachable: {
		{getNodes + `dial tcp: lookup kube-apiserver on 10.0.0.10:53: read udp 10.1.0.7:41234->10.0.0.10:53: i/o timeout`,
			`lookup kube-apiserver on 10.0.0.10:53 … i/o timeout`, apiServer, false},
		{`RESOLVE: Cannot resolve host address: vpn.acme.test:8132`, `Cannot resolve host`, snapshot.Peer{Name: "vpn.acme.test"}, false},
		{dialEtcd + `"transport: Error while dialing: dial tcp 10.0.3.4:2379: connect: connection refused"`,
			`dial tcp 10.0.3.4:2379: connect: connection refused`, etcdMain, false},
		{`Post "https://bob:hunter2@sts.amazonaws.com/?key=hunter2": dial tcp 192.0.2.1:443: i/o timeout`,
			`dial tcp 192.0.2.1:443: i/o timeout`, snapshot.Peer{Kind: snapshot.PeerCloud, Name: "sts.amazonaws.com"}, false},
		{`Get "https://10.2.0.5:10250/metrics/resource": dial tcp 10.2.0.5:10250: connect: no route to host`,
			`dial tcp 10.2.0.5:10250: connect: no route to host`, snapshot.Peer{Name: "10.2.0.5"}, false},
		{`etcdserver: request timed out`, `etcdserver: request timed out`, anyEtcd, false},
		{`cannot fetch cluster info from peer urls: none answered`, `cannot fetch cluster info from peer urls`, anyEtcd, false},
		{`Error creating leases: error creating storage factory: context deadline exceeded`,
			`error creating storage factory: context deadline exceeded`, anyEtcd, false},
		{`the server was unable to return a response in the time allotted`,
			`the server was unable to return a response in the time allotted`, anyAPI, false},
		{err: `Failed to connect to the CSI driver: context deadline exceeded`, quote: `Failed to connect to the CSI driver`},
		{err: `Still connecting to unix:///csi/csi.sock`, quote: `Still connecting to unix:///csi/csi.sock`},
		{err: `Failed to establish connection to CSI driver: context deadline exceeded`,
			quote: `Failed to establish connection to CSI driver`},
		{getNodes + `read tcp 10.1.0.7:41234->10.0.0.1:443: read: connection reset by peer`, `connection reset by peer`, apiServer, false},
	},
	reason.CrashLoop: {
		{err: `inotify_add_watch /etc/tls: no space left on device`, quote: `inotify … no space left on device`},
		{err: `failed to listen: listen tcp :9153: bind: address already in use`, quote: `listen tcp :9153: bind: address already in use`},
		{err: `accept4: too many open files`, quote: `too many open files`},
		{err: `runtime: failed to create new OS thread (have 9 already; errno=11)`, quote: `failed to create new OS thread`},
		{err: `exec /manager: exec format error`, quote: `exec format error`},
		{err: `exec /entrypoint.sh: no such file or directory`, quote: `exec /entrypoint.sh: no such file or directory`},
		{err: `fdatasync: input/output error`, quote: `input/output error`},
		{err: `mkdir /data/member: read-only file system`, quote: `read-only file system`},
		{err: `open /proc/sys/net/netfilter/nf_conntrack_max: permission denied`,
			quote: `open /proc/sys/net/netfilter/nf_conntrack_max: permission denied`},
		{err: `could not find iptables backend`, quote: `could not find iptables backend`},
		{err: `the member has been permanently removed from the cluster`, quote: `permanently removed from the cluster`},
		{err: `member 8e9e has already been bootstrapped`, quote: `has already been bootstrapped`},
		{err: `invalid downgrade; server version is lower than determined cluster version`, quote: `invalid downgrade`},
		{err: `fileutil: file already locked`, quote: `file already locked`},
		{err: `wal: sync duration of 2.5s, expected less than 1s`, quote: `wal: sync duration`},
		{err: `no matches for kind "Anvil" in version "acme.test/v1"`, quote: `no matches for kind "Anvil" in version "acme.test/v1"`},
		{err: `unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale GroupVersion discovery`,
			quote: `unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1:`},
		{err: `plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone "."`, quote: `plugin/loop: Loop … detected for zone "."`},
		{err: `required IPv4 PodCIDR not available`, quote: `required IPv4 PodCIDR not available`},
		{err: `Failed to scrape node: request failed, status: "502 Bad Gateway"`,
			quote: `Failed to scrape node: request failed, status: "502 Bad Gateway"`},
		{err: `panic: assignment to entry in nil map`, quote: `assignment to entry in nil map`},
		{err: `failed to wait for anvil caches to sync`, quote: `failed to wait for anvil caches to sync`},
		{err: `PostStartHook "rbac/bootstrap-roles" failed: unable to initialize roles`,
			quote: `PostStartHook "rbac/bootstrap-roles" failed`},
		{err: `leader election lost`, quote: `leader election lost`},
		{err: `timed out waiting for the condition`, quote: `timed out waiting for the condition`},
	},
}

// explainedQuotes are what a sample's quote becomes if its error has a field of its own.
var explainedQuotes = map[string]string{
	`PostStartHook "rbac/bootstrap-roles" failed`: `PostStartHook "rbac/bootstrap-roles" failed: unable to initialize roles`,
	`failed to recover v3 backend from snapshot`:  `failed to recover v3 backend from snapshot: failed to find database snapshot file`,
	`parallelism: Invalid value`:                  `parallelism: Invalid value … should be an integer value greater than zero`,

	`initializing profiles … FilterPlugin "Luck" does not exist`: `initializing profiles: creating profile for scheduler name x: ` +
		`FilterPlugin "Luck" does not exist`,
	`invalid authentication configuration: jwt[0].issuer.url: Invalid value … scheme must be https`: `invalid authentication configuration: ` +
		`jwt[0].issuer.url: Invalid value … URL scheme must be https`,
	`Failed initialization … unable to fetch snapstore: NoSuchBucket`: `Failed initialization: error while initializing: ` +
		`unable to fetch snapstore: NoSuchBucket`,
}

func TestLinesInTheirProgramsOwnFormat(t *testing.T) {
	const (
		calicoWarns = `2026-05-04 09:59:00.000 [WARNING][9] startup/startup.go 12: `
		noInterface = calicoWarns + `Unable to auto-detect an IPv4 address: none of the interfaces fits`
	)
	for name, c := range map[string]struct {
		lines  []string
		quotes []string
	}{
		"a CSI sidecar has the socket in a field": {
			[]string{klog("I", 5, `"Still connecting" address="unix:///csi/csi.sock"`)}, []string{`Still connecting`}},
		"calico goes on with the address that it has stored": {[]string{noInterface}, nil},
		"calico has no address": {
			[]string{noInterface, calicoWarns + `Couldn't autodetect an IPv4 address.`}, []string{`Couldn't autodetect an IPv4 address`}},
		"Envoy puts the exception first": {
			[]string{"[2026-05-04 09:59:00.000][1][critical][main] [source/server/server.cc:12] error `no cluster named shop` " +
				"initializing config '  /etc/envoy/envoy.yaml'", `no cluster named shop`}, []string{`error … initializing config`}},
	} {
		t.Run(name, func(t *testing.T) {
			var quotes []string
			for _, clue := range read("server", c.lines...).Clues {
				quotes = append(quotes, clue.Quote)
			}
			NewWithT(t).Expect(quotes).To(Equal(c.quotes))
		})
	}
}
