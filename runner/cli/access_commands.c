/* gemmwatch token add, list and revoke */
#include "cli.h"

enum {
    DATE_CHARACTERS = 10
};

/* Standard output has the token alone, so that it can be piped into a store of secrets. */
static bool token_add_command(Invocation *invocation, GError **error)
{
    const char *scope = NULL;
    const char *days_text = NULL;
    const GOptionEntry entries[] = {
        {"scope", 0, 0, G_OPTION_ARG_STRING, &scope, "read, submit (for CI), agent or admin",
         "SCOPE"},
        {"days", 0, 0, G_OPTION_ARG_STRING, &days_text, "Until it expires (default: never)", "N"},
        {0},
    };
    cli_add_options(invocation, entries);
    if (!cli_parse(invocation, 1, 1, error)) {
        return false;
    }
    int64_t days = 0;
    if (days_text != NULL && !text_to_integer(days_text, 1, G_MAXINT, &days)) {
        return error_invalid(error, "--days takes a whole number from 1");
    }
    if (scope == NULL) {
        return error_invalid(error, "give --scope: read, submit (for CI), agent or admin");
    }
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", invocation->words[0]);
    cJSON_AddStringToObject(json, "scope", scope);
    if (days > 0) {
        json_add_number(json, "days", (double)days);
    }
    g_autofree char *body = json_print(json);
    Call call = {.method = "POST", .path = "/api/tokens", .body = body, .is_not_repeatable = true};
    if (invocation->wants_json) {
        return cli_print_call(&call, error);
    }
    g_autoptr(cJSON) answer = client_call_json(&call, error);
    if (answer != NULL) {
        cli_warn("added token %s, which is shown only now", cli_member_text(answer, "id"));
        cli_say("%s", cli_member_text(answer, "token"));
    }
    return answer != NULL;
}

static bool token_list_command(Invocation *invocation, GError **error)
{
    static const ListColumn columns[] = {
        {"id", "Token", ALIGN_RIGHT, 0},
        {"name", "Name", ALIGN_LEFT, 0},
        {"scope", "Scope", ALIGN_LEFT, 0},
        {"state", "State", ALIGN_LEFT, 0},
        {"created", "Created", ALIGN_LEFT, DATE_CHARACTERS},
        {"expires", "Expires", ALIGN_LEFT, DATE_CHARACTERS},
        {"last_used", "Last used", ALIGN_LEFT, 0},
        {0},
    };
    return cli_parse(invocation, 0, 0, error) &&
           cli_print_list(invocation, &(Call){.path = "/api/tokens"}, "tokens", columns, error);
}

static bool token_revoke_command(Invocation *invocation, GError **error)
{
    return cli_remove(invocation, "/api/tokens/", "revoked token", error);
}

const Subcommand access_subcommands[] = {
    {"token add", "NAME --scope SCOPE", "Make a token and print it", token_add_command},
    {"token list", "", "List the tokens, and when each was last used", token_list_command},
    {"token revoke", "ID...", "Revoke tokens, at once", token_revoke_command},
    {0},
};
