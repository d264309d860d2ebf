#!/bin/sh
# Stands in for GitHub's gh, with its refusals: it prompts for what it lacks, and wants a pushed branch.
echo "$*" >> "$HOME/gh-calls"
fail() { echo "$1" >&2; exit 1; }
[ "$1 $2" = 'pr create' ] || fail "unknown command \"$1\" for \"gh\""
case " $* " in
  *' --fill '*) ;;
  *) fail 'must provide `--title` and `--body` (or `--fill`) when not running interactively' ;;
esac
branch=$(git symbolic-ref --short HEAD)
[ "$(git rev-parse HEAD)" = "$(git ls-remote origin "refs/heads/$branch" | cut -f1)" ] ||
  fail 'aborted: you must first push the current branch to a remote'
[ "$(grep -c . "$HOME/gh-calls")" = 1 ] || fail "a pull request for branch \"$branch\" already exists"
echo 'https://github.invalid/orchard/pears/pull/1'
