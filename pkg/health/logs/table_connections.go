package logs

import (
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// asides are errors that a program prints about things which it does not need for its own health.
var asides = oneOf(
	// The API server, about extension API servers, OIDC issuers, audit backends and kubelets.
	`failing or missing response from`, `(?i)loading OpenAPI spec for`, `failed to download v\d`,
	`oidc authenticator: `, `Error in audit plugin`, `error dialing backend`, `Error proxying data`,
	// Any server, about a client that does not like its certificate. That client's log says why.
	`(?:TLS handshake error|rejected connection).*remote error: tls: `,
	// client-go, where it has a way out.
	`Unable to get configmap/extension-apiserver-authentication`, `Error looking up in-cluster authentication configuration`,
	`(?i)unable to write event`, `Server rejected event`, `after stop sequence was engaged`,
	// etcd-backup-restore, which then restores.
	`Data directory corrupt\.`,
	// CoreDNS and Prometheus, which go on with the configuration that they have.
	`Corefile (?:parse|changed but reload) failed`, `Restart failed`, `Error reloading config`,
	// component-base's list of the flags.
	`^FLAG: --`,
)

// NoAnswer begins the problem of a program whose requests time out. A stored cause has nothing but its message to tell that by.
const NoAnswer = "gets no answer in time"

const (
	expired     = `(?:x509: )?certificate has expired(?: or is not yet valid)?`
	untrusted   = `(?:x509: )?certificate signed by unknown authority`
	unreachable = `connection refused|no route to host|network is unreachable|connection timed out`
	noSocket    = `dial unix [\w./-]+: connect: no such file or directory`
)

var (
	certificateError = oneOf(expired, untrusted, `x509: certificate is (?:not )?valid for`, `x509: cannot validate certificate`,
		`x509: certificate specifies an incompatible key usage`, `remote error: tls: (?:bad|expired) certificate`)
	// validity is the certificate's own date, and not the current time before it.
	validity     = oneOf(`is (?:after|before) \d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)
	networkError = oneOf(`connection refused`, `no such host`, `no route to host`, `network is unreachable`, `i/o timeout`,
		`TLS handshake timeout`, `context deadline exceeded`, `Client\.Timeout exceeded`, `connection reset by peer`)
	// cloudRefusal has the codes of the clouds' SDKs.
	cloudRefusal = oneOf(
		// AWS and Alicloud
		`\bAuthFailure\b`, `\bInvalidClientTokenId\b`, `\bUnrecognizedClientException\b`, `\bSignatureDoesNotMatch\b`,
		`\bInvalidAccessKeyId(?:\.NotFound|\.Inactive)?\b`, `\bExpiredToken(?:Exception)?\b`, `\bUnauthorizedOperation\b`,
		`\bAccessDenied(?:Exception)?\b`, `\bInvalidIdentityToken\b`, `\bNoCredentialProviders\b`,
		`\bForbidden\.(?:RAM|AccessKeyDisabled)\b`,
		// Azure
		`\bAADSTS\d+`, `\b(?:Linked)?AuthorizationFailed\b`, `\b(?:Invalid|Expired)AuthenticationToken(?:Tenant)?\b`,
		`\bAuthenticationFailed\b`, `\bAuthorizationPermissionMismatch\b`, `Credential authentication failed`,
		// GCP and OAuth 2
		`\binvalid_(?:grant|client)\b`, `\bunauthorized_client\b`, `googleapi: Error 401`, `Invalid JWT Signature`,
		`googleapi: Error 403: (?:Required '[\w.]+' permission|Permission|The caller does not have permission)`,
		`does not have storage\.[a-z]+\.[a-zA-Z]+ access`,
		// OpenStack
		`The request you have made requires authentication`, `\bAuthentication failed\b`,
	)
)

// serverComplaint is how the generic API server, net/http and etcd say that they turned a client away.
var serverComplaint = oneOf(`Unable to authenticate the request`, `TLS handshake error`, `rejected connection`)

// ofClients are a server's complaints. They are never why it fails, but may be why its client does.
var ofClients = []signature{
	{reason: reason.CertificateInvalid, problem: "refuses a client's certificate", traits: ofClient,
		match: certificateError, given: serverComplaint, details: []*pattern{validity}},
	{reason: reason.CredentialsRejected, problem: "refuses a client's token", traits: ofClient,
		match: oneOf(`invalid bearer token`), given: serverComplaint,
		details: []*pattern{oneOf(`[Tt]oken (?:has expired|is expired|has been invalidated|is not valid yet)`,
			`error in cryptographic primitive`)}},
}

var (
	webhookCall   = oneOf(`failed calling webhook "[\w.-]+"`)
	failsClosed   = oneOf(`Failed calling webhook, failing closed [\w.-]+:`)
	webhookDenial = oneOf(`admission webhook "[\w.-]+" denied the request`, `rejected by webhook "[\w.-]+"`)
	leaseUpdate   = oneOf(`(?i)(?:failed to|error) (?:update|renew|ensure|initially creating) (?:lease|lock|leader election)`)
	webhookErrors = []*pattern{certificateError, networkError,
		oneOf(`no endpoints available for service "[\w-]+"`, `service "[\w-]+" not found`,
			`the server could not find the requested resource`, `received invalid webhook response`, `No agent available`)}
)

// ofWebhooks are the generic API server's, as it logs them and as its clients do.
var ofWebhooks = []signature{
	// A client whose timeout is shorter than the webhook's loses its write all the same.
	{reason: reason.WebhookFailing, problem: "waits in vain for a webhook, which it then skips", peer: snapshot.PeerWebhook,
		traits: ofPeer | incidental, match: oneOf(`Failed calling webhook, failing open [\w.-]+:`),
		given: oneOf(`context deadline exceeded`, `Client\.Timeout exceeded`, `i/o timeout`, `TLS handshake timeout`, `context canceled`)},
	{reason: reason.WebhookFailing, problem: "cannot renew its Lease, because a webhook fails", peer: snapshot.PeerWebhook, traits: ofPeer,
		match: webhookCall, given: leaseUpdate, details: webhookErrors},
	{reason: reason.WebhookFailing, problem: "cannot renew its Lease, because a webhook denies it",
		peer: snapshot.PeerWebhook, traits: ofPeer,
		match: webhookDenial, given: leaseUpdate},
	{reason: reason.WebhookFailing, problem: "cannot write, because a webhook fails", peer: snapshot.PeerWebhook, traits: ofPeer,
		match: webhookCall, details: webhookErrors},
	{reason: reason.WebhookFailing, problem: "cannot write, because a webhook fails", peer: snapshot.PeerWebhook, traits: ofPeer,
		match: failsClosed, details: webhookErrors},
	{reason: reason.WebhookFailing, problem: "cannot read a resource, because its conversion webhook fails", peer: snapshot.PeerWebhook,
		traits: ofPeer, match: oneOf(`conversion webhook for [\w./-]+, Kind=\w+ (?:failed|returned)`), details: webhookErrors},
	{reason: reason.WebhookFailing, problem: "cannot write, because a webhook denies it",
		peer: snapshot.PeerWebhook, traits: ofPeer | vague,
		match: webhookDenial},
}

// ofCertificates are crypto/x509's, crypto/tls's, client-go's and OpenSSL's.
var ofCertificates = []signature{
	{reason: reason.CertificateInvalid, problem: "finds that the certificate of {peer} is not valid yet", traits: talks | ofPeer,
		match: oneOf(expired), given: oneOf(`is before \d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)},
	{reason: reason.CertificateInvalid, problem: "finds that the certificate of {peer} has expired", traits: talks | ofPeer,
		match: oneOf(expired), details: []*pattern{validity}},
	{reason: reason.CertificateInvalid, problem: "finds that the certificate of {peer} is for another name", traits: talks | ofPeer,
		match: oneOf(`x509: certificate is (?:not )?valid for`, `x509: cannot validate certificate for`,
			`x509: certificate relies on legacy Common Name`),
		details: []*pattern{oneOf(`\bnot [a-z0-9]+[.-][a-z0-9.-]*[a-z0-9]\b`, `\bnot localhost\b`, `doesn't contain any IP SANs`)}},
	{reason: reason.CertificateInvalid, problem: "finds that the certificate of {peer} is for another use", traits: talks | ofPeer,
		match: oneOf(`x509: certificate specifies an incompatible key usage`,
			`x509: certificate is not authorized to sign other certificates`)},
	// Nothing tells whether the peer's certificate is wrong, or the program's own bundle of authorities.
	{reason: reason.CertificateInvalid, problem: "does not trust the certificate of {peer}", traits: talks,
		match: oneOf(untrusted, `unable to get local issuer certificate`, `self.signed certificate in certificate chain`,
			`certificate verify failed`)},
	{reason: reason.CertificateInvalid, problem: "has a certificate that {peer} refuses", traits: talks,
		match: oneOf(`remote error: tls: (?:(?:bad|expired|revoked|unsupported|unknown) certificate(?: authority)?|certificate required)`)},
	{reason: reason.CertificateInvalid, problem: "has a certificate that does not match its key",
		match: oneOf(`tls: private key (?:type )?does not match public key`, `key values mismatch`)},
	{reason: reason.CertificateInvalid, problem: "cannot read a certificate or its key",
		match: oneOf(`tls: failed to find (?:any|certificate) PEM data in (?:certificate|key) input`, `tls: failed to parse private key`,
			`tls: failed to find (?:"CERTIFICATE" )?PEM block`, `tls: found a certificate rather than a key`, `x509: malformed certificate`,
			`data does not contain any valid RSA or ECDSA certificates`, `unable to load root certificates`,
			`unable to parse bytes as PEM block`)},
	{reason: reason.CertificateInvalid, problem: "cannot sign with its authority", // kube-controller-manager
		match: oneOf(`expected 1 certificate, found \d+`, `key did not implement crypto\.Signer`), given: oneOf(`error reading CA (?:cert|key) file`),
		details: []*pattern{fileName}},
}

// ofCredentials are the clouds', client-go's and OpenVPN's.
var ofCredentials = []signature{
	{reason: reason.CredentialsRejected, problem: "has credentials that the cloud refuses", peer: snapshot.PeerCloud,
		match: cloudRefusal, details: []*pattern{oneOf(`\bAADSTS\d+`)}},
	{reason: reason.CredentialsRejected, problem: "has credentials that {peer} refuses", traits: talks,
		match: oneOf(`\b401 Unauthorized`, `\bAUTH_FAILED\b`)},
	{reason: reason.CredentialsRejected, problem: "has credentials that {peer} refuses", peer: snapshot.PeerAPIServer, traits: talks,
		match: oneOf(`the server has asked for the client to provide credentials`, `You must be logged in to the server`,
			`\bUnauthorized\b`, `connection is unauthorized`, `(?:service account )?token (?:has|is) expired`),
		unless: serverComplaint},
	// A token's Secret is empty until gardener-resource-manager has filled it.
	{reason: reason.CredentialsRejected, problem: "has no token yet", peer: snapshot.PeerAPIServer, match: oneOf(`read empty token from file`)},
	{reason: reason.CredentialsRejected, problem: "lacks a right in the API server", peer: snapshot.PeerAPIServer,
		match:   oneOf(`cannot [a-z]+ resource "[a-z0-9./-]+"(?: in API group "[a-z0-9.-]*")?`, `cannot get path "/[a-z/]*"`),
		details: []*pattern{oneOf(`forbidden`), oneOf(`User "system:[a-z0-9:.-]+"`)}},
	{reason: reason.CredentialsRejected, problem: "lacks a right in {peer}", traits: talks,
		match: oneOf(`\b403 Forbidden`), unless: oneOf(`(?i)quota|limit`)},
}

// ofConnections are the net package's and libc's, and OpenVPN's.
var ofConnections = []signature{
	{reason: reason.DependencyUnreachable, problem: "cannot resolve the name of {peer}", traits: talks,
		match: oneOf(`lookup `+hostName+` on `+address,
			`lookup `+hostName+`: (?:no such host|i/o timeout|Temporary failure in name resolution)`),
		unless:  oneOf(`operation was canceled`),
		details: []*pattern{oneOf(`no such host`, `server misbehaving`, `i/o timeout`, `connection refused`, `network is unreachable`)}},
	{reason: reason.DependencyUnreachable, problem: "cannot resolve the name of {peer}", traits: talks,
		match: oneOf(`no such host`, `(?i)(?:cannot|could not) resolve host`, `Name or service not known`, `produced zero addresses`)},
	{reason: reason.DependencyUnreachable, problem: "cannot connect to {peer}", traits: talks,
		match: oneOf(`dial (?:tcp|udp)[46]? `+address+`: (?:i/o timeout|connect: (?:`+unreachable+`|operation not permitted))`,
			`connection refused`, `Connection refused`, `(?i)no route to host`, `(?i)network is unreachable`, `(?i)connection timed out`,
			noSocket, `The connection to the server `+address+` was refused`,
			`TLS key negotiation failed`, `HTTP proxy returned bad status`)},
	{reason: reason.DependencyUnreachable, problem: NoAnswer + " from {peer}", peer: snapshot.PeerEtcd, traits: talks,
		match: oneOf(`\[-\]etcd(?:-readiness|-override-\d+)? failed`, `error getting data from etcd`,
			`etcdserver: (?:request timed out|no leader)`),
		details: []*pattern{oneOf(`error getting data from etcd`, `etcd client connection not yet established`), networkError}},
	{reason: reason.DependencyUnreachable, problem: "cannot reach the other members of etcd", peer: snapshot.PeerEtcd,
		match:   oneOf(`unable to check presence of member in cluster`, `cannot fetch cluster info from peer urls`),
		details: []*pattern{networkError}},
}

// ofTimeouts also follow from faults of other kinds, in the program or in its peer.
var ofTimeouts = []signature{
	{reason: reason.DependencyUnreachable, problem: NoAnswer + " from {peer}", traits: talks | needsPeer | vague,
		match: oneOf(`TLS handshake timeout`, `i/o timeout`, `context deadline exceeded`, `Client\.Timeout exceeded`,
			`request canceled while waiting for connection`, `http2: client connection lost`),
		details: []*pattern{oneOf(`error creating storage factory`, `(?i)error retrieving (?:resource|lease) lock`)},
		unless:  serverComplaint},
	{reason: reason.DependencyUnreachable, problem: NoAnswer + " from {peer}",
		peer: snapshot.PeerAPIServer, traits: talks | vague,
		match: oneOf(`the server was unable to return a response in the time allotted`, `(?i)failed to renew lease`,
			// CoreDNS
			`(?:Still waiting on|Plugins not ready): "kubernetes"`,
			`starting server with unsynced Kubernetes API`)},
	{reason: reason.DependencyUnreachable, problem: "cannot connect to {peer}", traits: vague, // CSI's sidecars, calico
		match: oneOf(`Still connecting(?: to unix://[\w./-]+)?`,
			`(?i)(?:failed to (?:connect|establish connection)|error connecting|lost connection) to (?:the )?CSI driver`,
			`Didn't find any ready Typha instances`, `Failed to connect to Typha`)},
	{reason: reason.DependencyUnreachable, problem: "loses its connection to {peer}", traits: talks | needsPeer | vague,
		match: oneOf(`connection reset by peer`, `": EOF\b`, `handshake failed: EOF\b`, `server gave HTTP response to HTTPS client`,
			`does not look like a TLS handshake`),
		unless: serverComplaint},
}
