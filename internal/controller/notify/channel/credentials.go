package channel

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// The keys of a channel's Secret.
const (
	keyURL           = "url"
	keySigningKey    = "signingKey"
	keyToken         = "token"
	keyChatID        = "chatID"
	keyUsername      = "username"
	keyPassword      = "password"
	keyRoutingKey    = "routingKey"
	keyAuthorization = "authorization"
	keyCA            = "ca.crt"
)

// credentials are a Secret's data. Errors about them name keys, never values.
type credentials map[string][]byte

// get returns a key's value, without the byte-order mark and the white space that editors and shells put around it.
func (c credentials) get(key string) string {
	return strings.TrimSpace(strings.TrimPrefix(string(c[key]), "\uFEFF"))
}

func (c credentials) need(keys ...string) error {
	for _, key := range keys {
		if c.get(key) == "" {
			return fmt.Errorf("key %q is missing or empty", key)
		}
	}
	return nil
}

// addresses returns the key "url" as a list, which commas or white space divide.
func (c credentials) addresses() []string {
	return strings.FieldsFunc(c.get(keyURL), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// headerValue returns a key's value, which is to be sent in a header.
func (c credentials) headerValue(key string) (string, error) {
	if strings.ContainsFunc(c.get(key), unicode.IsControl) {
		return "", fmt.Errorf("key %q must hold one line", key)
	}
	return c.get(key), nil
}

// bearerOrBasic returns the Authorization header for a token or for a user, or nothing if the Secret has neither.
func (c credentials) bearerOrBasic() (string, error) {
	token, err := c.headerValue(keyToken)
	switch hasUser := c.get(keyUsername)+c.get(keyPassword) != ""; {
	case token != "" && hasUser:
		return "", fmt.Errorf("give either key %q, or %q and %q", keyToken, keyUsername, keyPassword)
	case token != "":
		return "Bearer " + token, nil
	case hasUser && err == nil:
		return "Basic " + encode(c.get(keyUsername)+":"+c.get(keyPassword)), c.need(keyUsername, keyPassword)
	}
	return "", err
}

func encode(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func (c credentials) tls() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(c[keyCA]) > 0 {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(c.get(keyCA))) {
			return nil, fmt.Errorf("key %q holds no PEM certificate", keyCA)
		}
	}
	return config, nil
}

// redact takes the credentials out of an error, in the forms in which they are sent: receivers quote what they refuse.
func (c credentials) redact(message string) string {
	secrets := []string{c.get(keyURL), c.get(keySigningKey), c.get(keyToken), c.get(keyRoutingKey), c.get(keyAuthorization)}
	if password := c.get(keyPassword); password != "" {
		user := c.get(keyUsername)
		secrets = append(secrets, password, encode(password), encode("\x00"+user+"\x00"+password), encode(user+":"+password))
	}
	_, tokenSecret, _ := strings.Cut(c.get(keyToken), ":")
	_, afterScheme, _ := strings.Cut(c.get(keyAuthorization), " ")
	secrets = append(secrets, tokenSecret, strings.TrimSpace(afterScheme))
	for _, raw := range append(c.addresses(), c.get(keyURL)) {
		address, err := url.Parse(raw)
		if err != nil {
			continue
		}
		if password, has := address.User.Password(); has {
			secrets = append(secrets, password, encode(address.User.Username()+":"+password))
		}
		parts := strings.FieldsFunc(address.EscapedPath()+"/"+address.Path+"/"+address.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=", r) })
		parts = append(parts, slices.Concat(slices.Collect(maps.Values(address.Query()))...)...)
		// Do not redact parts under six bytes. They are words such as "api", whose removal would garble the message.
		secrets = append(secrets, slices.DeleteFunc(parts, func(part string) bool { return len(part) < 6 })...)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return message
}
