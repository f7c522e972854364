#!/bin/sh
# Usage: run.sh EVALVET
# Gates the faulty pull request and then the fixed one, in a throwaway
# repository. It succeeds if the first is stopped and the second passes.
set -eu
evalvet=$1
example=$(cd "$(dirname "$0")" && pwd)
repository=$(mktemp -d)
trap 'rm -rf "$repository"' EXIT
cd "$repository"

# Keep the caller's repository, git config, workspace and CI job out of it.
for name in $(git rev-parse --local-env-vars) GITHUB_ACTIONS GITHUB_STEP_SUMMARY; do unset "$name"; done
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GOWORK=off

# commit BRANCH VERSION MESSAGE
commit() {
	git checkout -q -b "$1"
	git rm -rq --ignore-unmatch .
	cp -R "$example/$2/." .
	git add -A
	git -c user.name=example -c user.email=example@example.invalid commit -q -m "$3"
}

git -c init.defaultBranch=empty init -q
commit main base 'feat: run trials'

commit faulty faulty 'fix: shorten dialogs on the gateway'
printf '# The pull request: its tests pass\n\n'
go test ./... >/dev/null
status=0
"$evalvet" gate --base main || status=$?
[ "$status" -eq 1 ] || exit 1

git checkout -q main
commit fixed fixed 'fix: shorten dialogs on the gateway'
printf '\n# The same pull request, fixed\n\n'
"$evalvet" gate --base main
