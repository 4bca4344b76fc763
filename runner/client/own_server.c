#include "own_server.h"

#include "gemmwatch/proof.h"
#include "gemmwatch/token_file.h"
#include "header.h"

static CURLcode ask(CURL *curl, const char *url, const char *challenge, char **proof)
{
    g_autofree char *line = g_strconcat(PROOF_CHALLENGE_HEADER ": ", challenge, NULL);
    struct curl_slist *headers = curl_slist_append(NULL, line);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    KeptHeader kept = {PROOF_HEADER ":", proof};
    header_keep(curl, &kept);
    CURLcode outcome = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, NULL);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, NULL);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, NULL);
    curl_slist_free_all(headers);
    return outcome;
}

static bool find_ends(CURL *curl, ConnectionEnds *ends)
{
    curl_socket_t socket = CURL_SOCKET_BAD;
    socklen_t client_bytes = sizeof ends->client;
    socklen_t server_bytes = sizeof ends->server;
    curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, &socket);
    return socket != CURL_SOCKET_BAD &&
           getsockname(socket, (struct sockaddr *)&ends->client, &client_bytes) == 0 &&
           getpeername(socket, (struct sockaddr *)&ends->server, &server_bytes) == 0;
}

/* libcurl reconnects by itself when a connection has closed, and by then the port may be another's.
 */
static curl_socket_t refuse_to_connect(G_GNUC_UNUSED void *data, G_GNUC_UNUSED curlsocktype purpose,
                                       G_GNUC_UNUSED struct curl_sockaddr *address)
{
    return CURL_SOCKET_BAD;
}

CURLcode own_server_check(CURL *curl, const char *url, const char *token, bool *is_own)
{
    *is_own = false;
    g_autofree char *challenge = token_generate(NULL);
    if (challenge == NULL) {
        return CURLE_FAILED_INIT;
    }
    g_autofree char *proof = NULL;
    CURLcode outcome = ask(curl, url, challenge, &proof);
    if (outcome != CURLE_OK || proof == NULL) {
        return outcome;
    }

    /* A server that is full or stopping hangs up after each answer. */
    ConnectionEnds ends = {0};
    if (!find_ends(curl, &ends)) {
        return CURLE_COULDNT_CONNECT;
    }
    g_autofree char *expected = proof_for_connection(token, challenge, &ends);
    *is_own = proof_matches(proof, expected);
    if (*is_own) {
        curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, refuse_to_connect);
    }
    return CURLE_OK;
}
