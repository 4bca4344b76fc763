/* /api/webhooks */
#include "handlers.h"

#include "gemmwatch/token_file.h"
#include "service/webhooks.h"

bool webhooks_index(const HttpRequest *request, HttpResponse *response, GError **error)
{
    g_autoptr(Db) db = db_acquire(request_pool(request), error);
    return db != NULL && respond_with(response, HTTP_OK, "webhooks", webhooks_list(db, error));
}

bool webhooks_create(const HttpRequest *request, HttpResponse *response, GError **error)
{
    static const char *const members[] = {"url", "format", "secret", NULL};
    static const char *const formats[] = {"json", "slack", NULL};
    g_autofree char *url = g_strdup("");
    g_autofree char *secret = token_generate(error);
    int format = 0;
    g_auto(Edit) edit = {.kind = EDIT_WEBHOOK};
    g_autoptr(cJSON) body = secret != NULL ? request_json(request, error) : NULL;
    if (body == NULL || !json_expect_object(body, members, error) ||
        !json_read_text(body, "url", LONG_TEXT_MAX_BYTES, &url, error) ||
        !json_read_text(body, "secret", NAME_MAX_BYTES, &secret, error) ||
        !json_read_choice(body, "format", formats, &format, error) ||
        !edit_begin(&edit, request, error) ||
        !webhooks_add(edit.db, &(Webhook){url, formats[format], secret}, &edit.id, error) ||
        !edit_commit(&edit, error)) {
        return false;
    }
    cJSON *json = cJSON_CreateObject();
    json_add_number(json, "id", (double)edit.id);
    cJSON_AddStringToObject(json, "secret", secret);
    return respond_with(response, HTTP_CREATED, NULL, json);
}

bool webhooks_remove(const HttpRequest *request, HttpResponse *response, GError **error)
{
    return delete_by_id(request, EDIT_WEBHOOK, "webhook", webhooks_delete, response, error);
}
