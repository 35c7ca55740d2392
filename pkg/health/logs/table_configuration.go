package logs

import "github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"

const (
	flag     = `--?[a-zA-Z][\w.-]*\w`
	filePath = `/[\w./-]*\w`
	// fieldPath is the start of an error of apimachinery's validation. The value that follows may be a secret.
	fieldPath = `\b[a-zA-Z]\w*(?:\.\w+|\[\d+\])*`
	// demand is what a validation asks for, as far as it uses these words.
	demand = `(?:must|should|cannot|may not|can (?:not|only)|needs to|has to|requires|is required|are required|is not|are mutually exclusive)` +
		`(?: (?:be|not|an?|the|at|least|most|as|to|of|or|and|in|with|without|only|also|both|set|used|given|specified|provided|enabled|` +
		`together|empty|valid|value|negative|positive|non-negative|zero|greater|less|larger|smaller|than|equal|between|times|hours?|` +
		`seconds|https|supported|allowed|2\^32|\d{1,6}|--[a-z][\w-]*)\b)*`
)

var (
	gateError = oneOf(`unrecognized feature gate: \w+`,
		`cannot set feature gate \w+ to (?:true|false)(?:, feature is (?:locked|PreAlpha))?`,
		`\w+ is enabled, but depends on features that are disabled`, `missing bool value for \w+`)
	// parserError has the complaints of the YAML and JSON parsers, and of apimachinery's decoders and validation.
	parserError = oneOf(
		`yaml: (?:line \d+: )?(?:did not find expected (?:key|node content|'.' (?:or '.'|indicator))|could not find expected ':'|`+
			`mapping values are not allowed in this context|found character that cannot start any token|found unexpected end of stream|`+
			`unmarshal errors|control characters are not allowed)`, `yaml: line \d+`, `error converting YAML to JSON(?:: yaml: line \d+)?`,
		`json: cannot unmarshal \w+ into Go (?:struct field [\w.]+|value)`, `unexpected end of JSON input`, `json parse error`,
		`invalid character '[[:punct:][:alnum:]]' looking for beginning of`,
		`(?:strict decoding error: )?(?:unknown|duplicate) field "[\w.\[\]-]+"`, `strict decoding error`,
		`no kind "\w+" is registered for version "[\w./-]+"`, `Object '(?:apiVersion|Kind)' is missing`, `unknown group version field`,
		fieldPath+`: Unsupported value(?:: "[A-Za-z]{1,24}")?`, fieldPath+`: (?:Invalid|Required|Duplicate) value`,
		fieldPath+`: (?:Too long|Too many)`, `illegal base64 data`, `invalid CIDR address`,
		`time: (?:invalid duration|unknown unit|missing unit)`,
	)
	// longFlag is any but --help, to which many errors refer.
	longFlag  = oneOf(`\B--(?:[a-z][a-z0-9]*(?:[.-][a-z0-9]+)+|config|kubeconfig|controllers|name|port)\b`)
	fileError = oneOf(`no such file or directory`, `permission denied`, `is a directory`, `is empty`)
	fileName  = oneOf(`(?:file|open|stat|path) `+filePath, `(?:file|path) "[\w./-]+"`, `--config\.file=`+filePath)
	// whatIsWrong is quoted with the name of any configuration.
	whatIsWrong = []*pattern{parserError, oneOf(`field \w+ not found in type`, `secret is not of the expected length`, `scheme `+demand),
		fileError, fileName}
)

// ofFlags are pflag's, the flag package's, kingpin's and component-base's. A flag's value is left out, since it may be a secret.
var ofFlags = []signature{
	{reason: reason.ConfigurationRejected, problem: "rejects a feature gate", match: gateError},
	{reason: reason.ConfigurationRejected, problem: "does not know one of its flags",
		match: oneOf(`unknown flag: `+flag, `unknown shorthand flag: '\w'`, `flag provided but not defined: `+flag,
			`unknown long flag '`+flag+`'`,
			`unrecognized (?:option|arguments?):? '?`+flag)},
	{reason: reason.ConfigurationRejected, problem: "rejects the value of a flag",
		match: oneOf(`for "(?:-\w, )?`+flag+`" flag`, `for flag `+flag), given: oneOf(`invalid (?:boolean )?(?:argument|value)`),
		details: []*pattern{parserError}},
	{reason: reason.ConfigurationRejected, problem: "rejects its flags",
		match: oneOf(`flag needs an argument: `+flag, `bad flag syntax`, `required flag\(s\) "[\w-]+"`, `does not take any arguments`,
			`unknown command "[a-z-]+" for`)},
	{reason: reason.ConfigurationRejected, problem: "rejects an admission plugin",
		match: oneOf(`(?:(?:en|dis)able-admission-plugins|admission-control) plugin "\w+" is unknown`, `unknown admission plugin: \w+`,
			`in enable-admission-plugins and disable-admission-plugins overlapped`)},
	{reason: reason.ConfigurationRejected, problem: "rejects the value of a flag", traits: atExit,
		match: oneOf(`unknown api groups [a-z0-9.,-]*[a-z0-9]`, `(?:group version|resource) [\w./-]+ that has not been registered`,
			`authorization-mode "\w+" is not a valid mode`, `"[\w-]+" is not in the list of known controllers`,
			`Cipher suite \w+ not supported`, `unknown tls version`, `emulation version [\d.]+ is not between`,
			`invalid (?:value|size) of watch cache size`,
			`unknown cloud provider "[a-z-]+"`, `specified `+flag+` is too large`,
			`(?:runtime-config invalid key|invalid runtime-config) [\w./-]+`,
			`service IP family "[\w./:]+" must match public address family`)},
	// kube-controller-manager and kube-scheduler.
	{reason: reason.ConfigurationRejected, problem: "rejects the Pods' range", traits: atExit,
		match: oneOf(`(?:Invalid --cluster-cidr, )?mask size of cluster CIDR must be less than or equal to --node-cidr-mask-size`,
			`the node CIDR size is too big`, `is out the range of cluster cidr`)},
	{reason: reason.ConfigurationRejected, problem: "rejects its profiles", traits: atExit | explained,
		match: oneOf(`initializing profiles`), details: []*pattern{oneOf(`\w*Plugin "\w+" does not exist`), parserError}},
}

// ofFiles are about what a program loads as it starts. The rows that name a configuration come before the general ones.
var ofFiles = []signature{
	// The generic API server.
	{reason: reason.ConfigurationRejected, problem: "rejects its audit policy", traits: explained, details: whatIsWrong,
		match: oneOf(`loading audit policy file`, `loaded illegal policy with 0 rules`)},
	{reason: reason.ConfigurationRejected, problem: "rejects its encryption configuration",
		traits: atExit | explained, details: whatIsWrong,
		match: oneOf(`error (?:decoding|reading|opening|while parsing) encryption provider configuration`,
			`encryption provider configuration file`,
			`error while building transformers`, `resources\[\d+\]\.(?:providers|resources)`)},
	{reason: reason.ConfigurationRejected, problem: "rejects its authentication configuration", traits: explained, details: whatIsWrong,
		match: oneOf(`invalid authentication config(?:uration)?`, `failed to (?:load|read|validate) authentication config(?:uration)?`,
			`\bjwt\[\d+\]\.`)},
	{reason: reason.ConfigurationRejected, problem: "rejects its authorization configuration", traits: explained, details: whatIsWrong,
		match: oneOf(`invalid authorization config(?:uration)?`, `failed to load AuthorizationConfiguration`, `\bauthorizers\[\d+\]`)},
	{reason: reason.ConfigurationRejected, problem: "rejects its admission configuration", traits: explained, details: whatIsWrong,
		match: oneOf(`(?:couldn't init|failed to initialize) admission plugin "\w+"`, `failed to read plugin config`,
			`unable to read admission control configuration`)},
	{reason: reason.ConfigurationRejected, problem: "cannot read a key", traits: atExit, details: []*pattern{fileName},
		match: oneOf(`data does not contain (?:a|any) valid RSA or ECDSA (?:private key|public keys)`)},
	// client-go.
	{reason: reason.ConfigurationRejected, problem: "rejects its kubeconfig", traits: atExit, details: whatIsWrong,
		match: oneOf(`no configuration has been provided`, `context was not found for specified context`, `cluster has no server defined`,
			`no server found for cluster`, `unable to read (?:client-cert|client-key|certificate-authority)`,
			`unable to load in-cluster configuration`,
			`(?i)(?:load|loading|build|building|invalid) kubeconfig`)},
	// CoreDNS.
	{reason: reason.ConfigurationRejected, problem: "rejects its Corefile",
		match: oneOf(`(?:[\w./-]+:\d+ - )?Error during parsing`, `[\w./-]+:\d+ - Syntax error`),
		details: []*pattern{oneOf(`plugin/[a-z_]+:`),
			oneOf(`(?i)unknown (?:directive|property) '[\w-]+'`, `Wrong argument count`, `Unexpected token`)}},
	{reason: reason.ConfigurationRejected, problem: "rejects its Corefile", traits: atExit,
		match: oneOf(`plugin/[a-z_]+: not an IP address(?: or file|, file, or valid domain)`,
			`plugin/[a-z_]+: (?:(?i:no nameservers found)|no valid upstream addresses found|this plugin can only be used once)`,
			`cannot serve dns://[\w.:-]+(?: on [\w.:]+)? - it is already defined`)},
	// etcd, OpenVPN and Envoy.
	{reason: reason.ConfigurationRejected, problem: "rejects its configuration", traits: atExit | explained,
		match: oneOf(`(?:error verifying|failed to verify) flags`,
			`couldn't find local name "[\w.-]+" in the initial cluster configuration`,
			`--initial-cluster has`, `but missing from --initial-cluster`, `error parsing CompactionRetention`, `Options error`,
			`error initializing config(?:uration)?`),
		details: append([]*pattern{longFlag, oneOf(demand+` --[a-z][\w-]+`, `unknown [a-z]+(?:-[a-z]+)+`)}, whatIsWrong...)},
	// Recent versions of Envoy have the exception between these words.
	{reason: reason.ConfigurationRejected, problem: "rejects its configuration", traits: atExit, details: whatIsWrong,
		match: oneOf(`\binitializing config\b`), given: oneOf(`\berror\b`)},

	// Any program.
	{reason: reason.ConfigurationRejected, problem: "rejects its configuration", traits: atExit | explained, details: whatIsWrong,
		match: oneOf(`(?i)(?:failed|unable|error|could not|couldn't|cannot) (?:to |while )?(?:load|pars|read|decod|validat|unmarshal)[a-z]* `+
			`(?:the )?(?:[a-z]+ ){0,3}(?:config(?:uration)?|options|flags|command flags)\b`,
			`(?i)invalid (?:[a-z]+ )?(?:config(?:uration)?|options)\b`,
			`(?i)config(?:uration)? (?:file )?(?:is invalid|validation failed|failed)`,
			`missing config file`),
		unless: networkError},
	{reason: reason.ConfigurationRejected, problem: "rejects its configuration",
		traits: atExit | explained, match: parserError, details: whatIsWrong,
		unless: oneOf(`" is invalid: `, `(?i)failed to (?:list|watch|get)`, `https?://[^ ]*/apis?/`)}, // those are about objects in an API
	{reason: reason.ConfigurationRejected, problem: "rejects the value of a flag", traits: atExit,
		match: oneOf(`(?:--[a-z][\w-]+|\b[a-z]+(?:-[a-z]+){2,})(?: flag)? `+demand,
			`(?:cannot use|need) both --[a-z][\w-]+ and --[a-z][\w-]+`),
		details: []*pattern{longFlag}},
	{reason: reason.ConfigurationRejected, problem: "rejects the value of a flag", traits: atExit,
		match: oneOf(`(?i)\binvalid\b`, `\bmust be\b`, `\bis required\b`, `\bnot supported\b`, `\bhas been removed\b`,
			`\bno longer supported\b`),
		given:  longFlag,
		unless: networkError},
	{reason: reason.ConfigurationRejected, problem: "rejects one of its settings", traits: atExit | explained,
		match: oneOf(`is not a valid (?:cidr|CIDR|IP|URL|port|mode|value)`, `is already specified`, `config file not passed`,
			`(?:[a-z]+[A-Z]\w{2,20} )?(?:value )?must be (?:one of|greater than|less than|specified)`, `[a-z]+[A-Z]\w{2,20} value must be`,
			`must have at least \d+ columns`, `port range \d+-\d+ doesn't contain`, `built-in cloud providers are disabled`,
			`unexpected TLS cipher suite`, `configuration error`, `could not parse environment`),
		details: []*pattern{longFlag, oneOf(`\b(?:service|authorization|token)(?:-[a-z]+)+`, `token file`)},
		unless:  oneOf(`" is invalid: `, `https?://[^ ]*/apis?/`, `dial tcp`)},
	{reason: reason.ConfigurationRejected, problem: "lacks a variable that it needs", traits: atExit,
		match: oneOf(`missing environment variable [A-Z][A-Z0-9_]+`,
			`[A-Z][A-Z0-9]*_[A-Z0-9_]+"? (?:environment variable )?(?:is not set|not set|must be set)`)},
	{reason: reason.ConfigurationRejected, problem: "lacks a file that it needs", traits: atExit,
		match:  oneOf(`(?:open|stat|read) [\w./-]+: (?:no such file or directory|is a directory)`),
		unless: oneOf(`(?:open|stat|read) /(?:proc|sys|dev|tmp)/`, `/member/`)},
}
