package lexicon

// The tables that classify the names of environment variables and dotenv files.
var (
	// CredentialNouns occur in the names of secrets.
	CredentialNouns = Table{"key", "keys", "apikey", "apikeys", "accesskey", "secretkey", "token", "apitoken", "authtoken", "accesstoken",
		"secret", "secrets", "password", "passwd", "pgpassword", "passphrase", "pat", "jwt", "bearer", "credential", "credentials"}
	// NonCredentialQualifiers precede a credential noun that has another meaning, as in SORT_KEY or EOS_TOKEN.
	NonCredentialQualifiers = Table{"public", "sort", "cache", "partition", "foreign", "row", "map", "lookup", "routing", "config",
		"max", "min", "per", "eos", "bos", "pad", "stop", "start", "end"}
	// NonCredentialSuffixes follow a credential noun in the name of a mere property, as in TOKEN_LIMIT.
	NonCredentialSuffixes = Table{"limit", "count", "budget", "size", "length", "bits", "prefix", "name", "type", "format", "header",
		"url", "ttl", "timeout", "expiry", "enabled"}
	// TemplateFileWords occur in the names of dotenv files that only document variables.
	TemplateFileWords = Table{"example", "sample", "template", "tmpl", "dist"}
)
