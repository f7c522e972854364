package lexicon

// The tables with which proseparity reads what a sentence claims about the consumers of a route.
var (
	// SubordinateClauseOpeners start a clause that ends at the next comma or closing parenthesis.
	SubordinateClauseOpeners = Table{"unlike", "except", "while", "whereas", "though", "although", "if", "when", "unless", "because",
		"since", "instead", "rather", "("}
	// ParentheticalOpeners make a parenthesis a separate clause.
	ParentheticalOpeners = Table{"not", "never", "see"}
	// ClauseSeparators always start a new clause.
	ClauseSeparators = Table{";", "—", "–", "but", "so", "yet", "even", "without", "whose", "regardless", "whatever"}
	// NegatedClauseOpeners start a new clause after a comma or "and".
	NegatedClauseOpeners = Table{"not", "never", "nothing", "no"}
	// RouteAnaphors refer to the route, so a following "and" starts a new clause.
	RouteAnaphors = Table{"it", "this", "route"}
	// PredicateOpeners start a new clause after "and".
	PredicateOpeners = Table{"must", "is", "may", "cannot", "does", "defaults"}
	// NonAssertiveWords make a clause negative, hypothetical or historical.
	NonAssertiveWords = Table{"not", "no", "never", "neither", "nor", "cannot", "nothing", "none", "without", "except", "unlike",
		"instead", "rather", "than", "excluding", "excluded", "excludes", "ignores", "ignored", "ignore", "bypasses", "bypass", "avoids",
		"skips", "unaffected", "unused", "separately", "differs", "elsewhere", "independently", "apart", "regardless",
		"formerly", "previously", "would", "if", "unless", "so", "see", "derived", "derive", "derives"}
	// OtherRouteQualifiers give a consumer a different route if they follow its name.
	OtherRouteQualifiers = Table{"own", "separate", "different", "another", "independent", "agent's", "subject's"}
	// GradedOutputWords show that "the agent's" qualifies what is graded and not a route.
	GradedOutputWords = Table{"grade", "score", "answers", "output", "replies"}
	// EvaluationRouteWords occur in the names of routes that all evaluators share.
	EvaluationRouteWords = Table{"eval", "evaluation"}
	// EvaluatorActionWords describe what an evaluator does to the subject.
	EvaluatorActionWords = Table{"grades", "graded", "scored", "judged", "evaluates", "evaluated", "talks", "whose"}
	// AmbiguousEvaluatorActionWords do so only in the docs of a route that no evaluator receives.
	AmbiguousEvaluatorActionWords = Table{"evaluation", "scores", "off", "away"}
	// DescriptionTags are the struct tags that contain a field's documentation.
	DescriptionTags = Table{"description", "desc", "doc", "help", "usage", "comment", "jsonschema", "jsonschema_description", "env-description"}
)
