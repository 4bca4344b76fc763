#include "handshake.h"

#include "gemmwatch/case.h"
#include "gemmwatch/proof.h"
#include "gemmwatch/token_file.h"

enum {
    GREETING_MAX_BYTES = 4096
};

static const char *text_of(const cJSON *message, const char *name)
{
    return cJSON_GetStringValue(json_member(message, name));
}

/* `greeting` has the other rank's challenge, so neither side's proof can be replayed. */
static char *derive(const char *key, const char *purpose, const char *challenge,
                    const char *greeting)
{
    g_autofree char *text = g_strjoin("\n", purpose, challenge, greeting, NULL);
    return proof_of_text(key, text, strlen(text));
}

/* Each direction has a key of its own, so that a message cannot be sent back to its sender. */
static void sign_link(Channel *link, const char *key, const char *challenge, const char *greeting,
                      bool is_rank_0)
{
    g_autofree char *from_0 = derive(key, "from rank 0", challenge, greeting);
    g_autofree char *to_0 = derive(key, "to rank 0", challenge, greeting);
    channel_sign(link, is_rank_0 ? from_0 : to_0, is_rank_0 ? to_0 : from_0);
}

static void limit_to_greetings(Channel *link)
{
    link->is_strict = true;
    link->unread_max_bytes = GREETING_MAX_BYTES;
}

Caller *caller_new(Channel *link)
{
    Caller *caller = g_new0(Caller, 1);
    caller->link = link;
    caller->challenge = token_generate(NULL);
    limit_to_greetings(link);
    if (caller->challenge != NULL) {
        channel_send_member(link, "challenge", cJSON_CreateString(caller->challenge));
    }
    return caller;
}

void caller_free(Caller *caller)
{
    g_clear_pointer(&caller->link, channel_free);
    g_free(caller->challenge);
    g_free(caller->node);
    g_free(caller);
}

/* The first of `keys` whose proof for this purpose is among `proofs`, or NULL. */
static const char *find_shared_key(const GPtrArray *keys, const cJSON *proofs, const char *purpose,
                                   const char *challenge, const char *greeting)
{
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *expected = derive(keys->pdata[i], purpose, challenge, greeting);
        const cJSON *proof = NULL;
        cJSON_ArrayForEach (proof, proofs) {
            if (proof_matches(cJSON_GetStringValue(proof), expected)) {
                return keys->pdata[i];
            }
        }
    }
    return NULL;
}

static bool read_greeting(Caller *caller, const Launch *launch, const char *text)
{
    g_autoptr(cJSON) greeting = json_parse(text, strlen(text), NULL);
    int64_t rank = 0;
    bool is_ours =
        g_strcmp0(text_of(greeting, "job"), launch->job) == 0 &&
        cJSON_GetNumberValue(json_member(greeting, "rank_count")) == launch->rank_count &&
        json_read_integer(greeting, "rank", 1, launch->rank_count - 1, &rank, NULL) &&
        json_read_text(greeting, "node", NAME_MAX_BYTES, &caller->node, NULL);
    caller->rank = (int)rank;
    return is_ours && rank > 0 && caller->node != NULL;
}

HandshakeState caller_hear(Caller *caller, const Launch *launch, const GPtrArray *keys)
{
    channel_read(caller->link);
    g_autoptr(cJSON) message = channel_take(caller->link);
    if (message == NULL && !caller->link->has_ended) {
        return HANDSHAKE_WAITING;
    }
    const char *greeting = text_of(message, "greeting");
    if (greeting == NULL || caller->challenge == NULL) {
        return HANDSHAKE_STRANGER;
    }
    const char *key =
        find_shared_key(keys, json_member(message, "proofs"), "rank", caller->challenge, greeting);
    if (key == NULL || !read_greeting(caller, launch, greeting)) {
        channel_send_member(caller->link, "proofs", cJSON_CreateArray());
        return HANDSHAKE_REFUSED;
    }
    g_autofree char *proof = derive(key, "rank 0", caller->challenge, greeting);
    channel_send_member(caller->link, "proofs", cJSON_CreateStringArray((const char **)&proof, 1));
    sign_link(caller->link, key, caller->challenge, greeting, true);
    return HANDSHAKE_DONE;
}

Channel *caller_welcome(Caller *caller)
{
    channel_send_member(caller->link, "welcome", cJSON_CreateTrue());
    return g_steal_pointer(&caller->link);
}

static char *write_greeting(const Launch *launch, const char *own_challenge)
{
    g_autoptr(cJSON) greeting = cJSON_CreateObject();
    cJSON_AddStringToObject(greeting, "challenge", own_challenge);
    cJSON_AddStringToObject(greeting, "job", launch->job);
    cJSON_AddStringToObject(greeting, "node", g_get_host_name());
    json_add_number(greeting, "rank", launch->rank);
    json_add_number(greeting, "rank_count", launch->rank_count);
    return json_print(greeting);
}

static void send_greeting(Channel *link, const GPtrArray *keys, const char *challenge,
                          const char *greeting)
{
    g_autoptr(cJSON) message = cJSON_CreateObject();
    cJSON_AddStringToObject(message, "greeting", greeting);
    cJSON *proofs = cJSON_AddArrayToObject(message, "proofs");
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *proof = derive(keys->pdata[i], "rank", challenge, greeting);
        cJSON_AddItemToArray(proofs, cJSON_CreateString(proof));
    }
    channel_send(link, message);
}

HandshakeState handshake_with_rank_0(Channel *link, const Launch *launch, const GPtrArray *keys,
                                     gint64 deadline_us)
{
    limit_to_greetings(link);
    g_autoptr(cJSON) opening = channel_receive(link, deadline_us);
    const char *challenge = text_of(opening, "challenge");
    g_autofree char *own_challenge = token_generate(NULL);
    if (challenge == NULL || own_challenge == NULL) {
        return HANDSHAKE_STRANGER;
    }
    g_autofree char *greeting = write_greeting(launch, own_challenge);
    send_greeting(link, keys, challenge, greeting);

    g_autoptr(cJSON) answer = channel_receive(link, deadline_us);
    const cJSON *proofs = json_member(answer, "proofs");
    const char *key = find_shared_key(keys, proofs, "rank 0", challenge, greeting);
    if (key == NULL) {
        return proofs != NULL ? HANDSHAKE_REFUSED : HANDSHAKE_STRANGER;
    }
    sign_link(link, key, challenge, greeting, false);
    g_autoptr(cJSON) welcome = channel_receive(link, deadline_us);
    return welcome != NULL ? HANDSHAKE_DONE : HANDSHAKE_REFUSED;
}
