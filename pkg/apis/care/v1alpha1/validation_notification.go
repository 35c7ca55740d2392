package v1alpha1

import (
	"maps"
	"net"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"time"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const maxNotifications = 32

func validateNotifications(notifications []Notification, path *field.Path) field.ErrorList {
	if len(notifications) > maxNotifications {
		return field.ErrorList{field.TooMany(path, len(notifications), maxNotifications)}
	}
	var errs field.ErrorList
	names := sets.New[string]()
	for i, n := range notifications {
		at := path.Index(i)
		errs = slices.Concat(errs,
			validateName(n.Name, names, at.Child("name")),
			validateChannel(n, at),
			validateSeverities(n, at.Child("severities")),
			validateRunbookURL(n.RunbookURL, at.Child("runbookURL")),
			metav1validation.ValidateLabelSelector(&n.ShootSelector, metav1validation.LabelSelectorValidationOptions{}, at.Child("shootSelector")))
		for j, condition := range n.Conditions {
			errs = append(errs, validateOneOf(condition, at.Child("conditions").Index(j), slices.Sorted(maps.Keys(defaultThresholds))...)...)
		}
	}
	return errs
}

func validateChannel(n Notification, path *field.Path) field.ErrorList {
	errs := validateOneOf(n.Type, path.Child("type"), ChannelEvent, ChannelWebhook, ChannelSlack, ChannelTeams, ChannelDiscord,
		ChannelTelegram, ChannelSMTP, ChannelAlertmanager, ChannelPagerDuty)
	if len(errs) > 0 {
		return errs
	}

	switch at := path.Child("secretName"); {
	case n.SecretName != "" && n.Type == ChannelEvent:
		errs = append(errs, field.Forbidden(at, "type event needs no credentials"))
	case n.SecretName != "" && len(validation.IsDNS1123Subdomain(n.SecretName)) > 0:
		// Do not quote the value: an invalid name may be a webhook's address pasted by mistake, which is a credential.
		errs = append(errs, field.Invalid(at, field.OmitValueType{}, "must be the name of a Secret"))
	case n.SecretName == "" && n.Type != ChannelEvent && n.Type != ChannelSMTP:
		errs = append(errs, field.Required(at, "type "+string(n.Type)+" reads its address from a Secret"))
	}

	switch at := path.Child("smtp"); {
	case n.SMTP == nil && n.Type == ChannelSMTP:
		errs = append(errs, field.Required(at, "give host, from and to"))
	case n.SMTP != nil && n.Type != ChannelSMTP:
		errs = append(errs, field.Forbidden(at, "is for type smtp only"))
	case n.SMTP != nil:
		errs = append(errs, validateSMTP(*n.SMTP, at)...)
	}

	const oneByOne = "each message of this channel is about one Shoot, so there can be no "
	switch at := path.Child("rateLimit"); {
	case n.RateLimit != nil && !n.canSummarize():
		errs = append(errs, field.Forbidden(at, oneByOne+"summary"))
	case n.RateLimit != nil:
		errs = append(errs, validateDuration(n.RateLimit.Period, time.Second, at.Child("period"))...)
		if messages := n.RateLimit.Messages; messages != nil && *messages < 1 {
			errs = append(errs, field.Invalid(at.Child("messages"), *messages, "must be at least 1"))
		}
	}

	return slices.Concat(errs,
		when(n.GroupWait != nil && !n.canSummarize(), field.Forbidden(path.Child("groupWait"), oneByOne+"group")),
		validateDuration(n.GroupWait, 0, path.Child("groupWait")))
}

func validateSeverities(n Notification, path *field.Path) field.ErrorList {
	errs := when(n.Risks && len(n.Severities) > 0 && !slices.Contains(n.Severities, SeverityInfo),
		field.Invalid(path, n.Severities, "must have info, which is the severity of risks"))
	onlyInfo := len(n.Severities) > 0 && !slices.ContainsFunc(n.Severities, func(s Severity) bool { return s != SeverityInfo })
	errs = append(errs, when(onlyInfo && !n.Risks && len(n.Conditions) > 0 && !slices.Contains(n.Conditions, NodeRemediationHealthy),
		field.Invalid(path, n.Severities, "matches nothing: info is for repairs, which the conditions leave out, and for risks"))...)
	for i, severity := range n.Severities {
		errs = append(errs, validateOneOf(severity, path.Index(i), SeverityCritical, SeverityWarning, SeverityInfo)...)
	}
	return errs
}

func validateRunbookURL(address string, path *field.Path) field.ErrorList {
	const maxBytes = 512
	parsed, err := url.Parse(address)
	valid := err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") && parsed.Host != "" && parsed.User == nil &&
		!strings.ContainsAny(address, "# ") && len(address) <= maxBytes
	return when(address != "" && !valid, field.Invalid(path, field.OmitValueType{},
		"must start with https:// or http://, have no login, space or #, and take at most 512 bytes"))
}

func validateSMTP(s SMTP, path *field.Path) field.ErrorList {
	isHost := net.ParseIP(s.Host) != nil || len(validation.IsDNS1123Subdomain(strings.ToLower(strings.TrimSuffix(s.Host, ".")))) == 0
	errs := slices.Concat(
		validateOneOf(s.Security, path.Child("security"), SMTPStartTLS, SMTPTLS, SMTPPlainText),
		validateAddress(s.From, path.Child("from")),
		when(!isHost, field.Invalid(path.Child("host"), field.OmitValueType{}, "must be a host name or an IP address, without scheme, login or port")),
		when(s.Port < 0 || s.Port > 65535, field.Invalid(path.Child("port"), s.Port, "must be from 1 to 65535")),
		when(len(s.To) == 0 && !s.ToOwner, field.Required(path.Child("to"), "name at least one recipient, or set toOwner")),
		when(len(s.To) > 0 && s.ToOwner, field.Forbidden(path.Child("to"), "owners would see these addresses: give them a channel of their own")))
	for i, address := range s.To {
		errs = append(errs, validateAddress(address, path.Child("to").Index(i))...)
	}
	return errs
}

func validateAddress(address string, path *field.Path) field.ErrorList {
	_, err := mail.ParseAddress(address)
	return when(err != nil, field.Invalid(path, address, "must be one mail address"))
}
