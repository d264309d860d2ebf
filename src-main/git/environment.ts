/**
 * The variables that point git at another repository, or change how it reads its arguments. Holdfast
 * inherits them if it is started from a git hook or alias. All others, such as `GIT_SSH_COMMAND` and
 * `GIT_CONFIG_GLOBAL`, are the user's own configuration, and are passed on.
 */
export const redirectingVariables = `
  GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_PREFIX GIT_NAMESPACE
  GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH GIT_GRAFT_FILE
  GIT_SHALLOW_FILE GIT_REPLACE_REF_BASE GIT_CONFIG GIT_ATTR_SOURCE GIT_DIFF_OPTS
  GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS`
  .trim()
  .split(/\s+/);
