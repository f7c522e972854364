// Package routeseam reports code that dispatches on a route and may mishandle one.
//
// A seam is a function whose behaviour depends on which route it is given. When a
// route is added, each seam must handle it, and a seam that does not sends
// calls to the wrong provider without an error.
//
// # With no directives
//
// The rule reports a switch or a chain of ifs on a provider's name that builds some
// provider's client for every name that it does not know, and code that tells
// providers apart by the printed name of their type, as with %T.
//
// Before:
//
//	switch cfg.Provider {
//	case "anthropic":
//		return anthropic.New(cfg), nil
//	default:
//		return openai.New(cfg), nil
//	}
//
// After:
//
//	switch cfg.Provider {
//	case "anthropic":
//		return anthropic.New(cfg), nil
//	case "openai", "":
//		return openai.New(cfg), nil
//	default:
//		return nil, fmt.Errorf("unknown provider %q", cfg.Provider)
//	}
//
// # With directives
//
// Mark a sealed interface or an enum as a closed set of routes:
//
//	//evalvet:route
//	type Route interface{ isRoute() }
//
// Every function that has a type switch, an assertion, a switch or a comparison on
// such a route, or looks one up in a map, must then be in its package's registry,
// and a test must use that registry:
//
//	//evalvet:seams
//	var seams = []func(Route) string{modelID, baseURL}
//
// The registry is a variable in any of the package's test files. An entry is a
// function, a method expression, or a literal or helper that calls one. The rule
// also reports an entry that is not a seam, and a switch or a map that omits a route
// and has no default. A map has one if every read tests for a missing key.
//
// The fix adds the seam to a registry that exists, if its type fits there.
//
// # If you meant it
//
// A fallback is not reported if it warns, uses the unknown name or follows a check of
// that name. Nor is it if its name or a comment calls it "compatible" or "generic", or
// a comment says that it is for any other name, or if it is the last constant of an enum
// that is not read from an exported field, the only provider, or joined with a case by fallthrough. An OpenAI client with a configurable base URL
// serves any compatible provider, and is not reported. Otherwise write, above the function,
//
//	//evalvet:ignore routeseam the configuration is validated on load
//
// # Limits
//
// The rule sees that a test uses the registry, not that it tries every route.
// Providers are recognised by a list of well-known names. A check of the name that
// is made elsewhere is seen only in a function of the same package that validates or
// loads that field, or in a direct import that has a Validate function and lists the same names.
package routeseam
