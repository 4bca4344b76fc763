#include "spool.h"

#include "client.h"
#include "gemmwatch/error.h"
#include "gemmwatch/project.h"
#include "gemmwatch/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define REFUSED_SUFFIX ".refused"
#define ASSUMPTION_SUFFIX ".assumed"
#define UNADDRESSED_PREFIX "unaddressed-"

enum {
    SILENCE_MAX_S = 60
};

/*
 * A file is TIME_JOB_ID.KIND, and holds the request's body. ID is a report's lease. For runs it is
 * random, after UNADDRESSED_PREFIX if their project was not known.
 */
enum {
    PART_JOB = 1,
    PART_ID,
    PART_KIND,
    PART_COUNT,
};

static const char *const kind_names[] = {"json", "jsonl", "report"};

static char *root_directory(void)
{
    const char *chosen = g_getenv("GEMMWATCH_SPOOL");
    if (chosen != NULL && chosen[0] != '\0') {
        return g_strdup(chosen);
    }

    /* g_get_user_state_dir is newer than RHEL 9's GLib. */
    const char *state = g_getenv("XDG_STATE_HOME");
    return state != NULL && state[0] != '\0'
               ? g_build_filename(state, "gemmwatch", "spool", NULL)
               : g_build_filename(g_get_home_dir(), ".local", "state", "gemmwatch", "spool", NULL);
}

/* One for each server and project, so that results never go to another. Its name keeps no password.
 */
char *spool_directory(void)
{
    g_autofree char *root = root_directory();
    g_autofree char *url = client_url("", NULL);
    const char *user_end = strrchr(url, '@');
    const char *address = user_end != NULL ? user_end + 1 : strstr(url, "://") + strlen("://");
    g_autofree char *project = client_project();
    g_autofree char *lower =
        project != NULL && !project_is_default(project) ? g_ascii_strdown(project, -1) : NULL;
    g_autofree char *place = g_strjoin("+", address, lower, NULL);
    g_autofree char *name = g_uri_escape_string(place, ":+", FALSE);
    return g_build_filename(root, name, NULL);
}

static GPtrArray *list_directory(const char *path)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *name; directory != NULL && (name = g_dir_read_name(directory)) != NULL;) {
        g_ptr_array_add(names, g_strdup(name));
    }
    text_list_sort(names);
    return names;
}

/* NULL unless the file waits to be sent: it may be refused, half written or someone else's. */
static GStrv parse_name(const char *name, SpoolKind *kind)
{
    g_auto(GStrv) parts = g_strsplit_set(name, "_.", -1);
    for (size_t i = 0; g_strv_length(parts) == PART_COUNT && i < G_N_ELEMENTS(kind_names); i++) {
        if (g_str_equal(parts[PART_KIND], kind_names[i])) {
            *kind = (SpoolKind)i;
            return g_steal_pointer(&parts);
        }
    }
    return NULL;
}

/* On a file system with no locks, two may send it. */
static bool take_lock(SpoolEntry *entry)
{
    entry->lock_fd = open(entry->path, O_RDWR | O_CLOEXEC);
    return entry->lock_fd >= 0 &&
           (flock(entry->lock_fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
}

static bool write_file(const char *path, const char *suffix, const char *text, GError **error)
{
    g_autofree char *whole = g_strconcat(path, suffix, NULL);
    return text == NULL ||
           g_file_set_contents_full(whole, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error);
}

/* The assumption is written first, so that no other sender finds the results without it. */
static SpoolEntry *add(SpoolKind kind, int64_t job_id, const char *lease, const char *body,
                       const SuiteMapping *read_by)
{
    SpoolEntry *entry = g_new(SpoolEntry, 1);
    *entry = (SpoolEntry){.kind = kind,
                          .job_id = job_id,
                          .body = g_strdup(body),
                          .assumption = suite_mapping_assumption(read_by),
                          .lock_fd = -1};
    g_autofree char *directory = spool_directory();
    g_autofree char *random = g_uuid_string_random();
    g_autofree char *id =
        lease != NULL ? g_strdup(lease)
                      : g_strconcat(client_knows_project() ? "" : UNADDRESSED_PREFIX, random, NULL);
    g_autofree char *path = g_strdup_printf("%s/%" PRId64 "_%" PRId64 "_%s.%s", directory,
                                            g_get_real_time(), job_id, id, kind_names[kind]);
    g_autoptr(GError) error = NULL;
    if (g_mkdir_with_parents(directory, 0700) != 0) {
        entry->trouble = g_strdup_printf("could not make %s: %s", directory, g_strerror(errno));
    } else if (!write_file(path, ASSUMPTION_SUFFIX, entry->assumption, &error) ||
               !write_file(path, "", body, &error)) {
        entry->trouble = g_strdup(error->message);
    } else {
        entry->path = g_steal_pointer(&path);
        take_lock(entry);
    }
    return entry;
}

SpoolEntry *spool_add_runs(SpoolKind kind, const char *body, const SuiteMapping *read_by)
{
    return add(kind, 0, NULL, body, read_by);
}

SpoolEntry *spool_add_report(int64_t job_id, const char *lease, const char *body)
{
    return add(SPOOL_REPORT, job_id, lease, body, NULL);
}

void spool_entry_free(SpoolEntry *entry)
{
    if (entry->lock_fd >= 0) {
        close(entry->lock_fd);
    }
    g_free(entry->body);
    g_free(entry->assumption);
    g_free(entry->path);
    g_free(entry->trouble);
    g_free(entry);
}

/* Only once the results are no longer where a sender would take them. */
static void move_on(SpoolEntry *entry, const char *new_path)
{
    if (entry->path != NULL && entry->assumption != NULL) {
        g_autofree char *path = g_strconcat(entry->path, ASSUMPTION_SUFFIX, NULL);
        unlink(path);
    }
    text_replace(&entry->path, new_path);
}

void spool_discard(SpoolEntry *entry)
{
    if (entry->path != NULL) {
        unlink(entry->path);
    }
    move_on(entry, NULL);
}

bool spool_may_try_again(const GError *error)
{
    return error->code == ERROR_UNAVAILABLE || error->code == ERROR_INTERNAL ||
           error->code == ERROR_UNAUTHORIZED;
}

cJSON *spool_post(SpoolEntry *entry, bool is_patient, GError **error)
{
    g_autofree char *path = entry->kind == SPOOL_REPORT
                                ? g_strdup_printf("/api/jobs/%" PRId64 "/report", entry->job_id)
                                : g_strdup(entry->kind == SPOOL_RUN ? "/api/runs" : "/api/import");

    /* A server that has several projects refuses an empty one, where it would assume `default`. */
    g_auto(Fields) query = {0};
    if (entry->is_unaddressed) {
        fields_set_text(&query, "project", "");
    }
    Call call = {.method = "POST",
                 .path = path,
                 .query = &query,
                 .body = entry->body,
                 .is_not_repeatable = !is_patient,
                 .silence_max_s = is_patient ? 0 : SILENCE_MAX_S};
    g_autoptr(GError) trouble = NULL;
    cJSON *answer =
        entry->assumption == NULL || suite_mapping_confirm(entry->assumption, is_patient, &trouble)
            ? client_call_json(&call, &trouble)
            : NULL;
    if (answer != NULL) {
        spool_discard(entry);
        return answer;
    }
    g_autofree char *aside = g_strconcat(entry->path, REFUSED_SUFFIX, NULL);
    if (entry->path != NULL && !spool_may_try_again(trouble) && rename(entry->path, aside) == 0) {
        move_on(entry, aside);
    }
    g_propagate_error(error, g_steal_pointer(&trouble));
    return NULL;
}

/* NULL if it is no entry, or another process has it or has sent it. */
static SpoolEntry *take_entry(const char *directory, const char *name)
{
    g_autoptr(SpoolEntry) entry = g_new(SpoolEntry, 1);
    *entry = (SpoolEntry){.path = g_build_filename(directory, name, NULL), .lock_fd = -1};
    g_autofree char *assumption_path = g_strconcat(entry->path, ASSUMPTION_SUFFIX, NULL);
    g_file_get_contents(assumption_path, &entry->assumption, NULL, NULL);
    g_auto(GStrv) parts = parse_name(name, &entry->kind);
    bool is_ours = parts != NULL &&
                   text_to_integer(parts[PART_JOB], 0, G_MAXINT64, &entry->job_id) &&
                   take_lock(entry) && g_file_get_contents(entry->path, &entry->body, NULL, NULL);
    entry->is_unaddressed = is_ours && g_str_has_prefix(parts[PART_ID], UNADDRESSED_PREFIX);
    return is_ours ? g_steal_pointer(&entry) : NULL;
}

/*
 * One that makes the server fail is passed over, so that it does not hold up the rest. So is an
 * agent's report that this token may not post.
 */
bool spool_flush(GPtrArray *notes, GError **error)
{
    g_autofree char *directory = spool_directory();
    g_autoptr(GPtrArray) names = list_directory(directory);
    g_autoptr(GError) last_trouble = NULL;
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(SpoolEntry) entry = take_entry(directory, names->pdata[i]);
        g_autoptr(GError) trouble = NULL;
        g_autoptr(cJSON) answer = entry != NULL ? spool_post(entry, false, &trouble) : NULL;
        if (answer != NULL && entry->kind == SPOOL_REPORT) {
            text_list_add(notes, "posted from the spool: the report on job %" PRId64,
                          entry->job_id);
        } else if (answer != NULL) {
            text_list_add(notes, "posted from the spool: run %.0f",
                          cJSON_GetNumberValue(json_member(answer, "id")));
        } else if (trouble != NULL && !spool_may_try_again(trouble)) {
            text_list_add(notes, "the server refused %s: %s", entry->path, trouble->message);
        } else if (trouble != NULL) {
            g_clear_error(&last_trouble);
            last_trouble = g_steal_pointer(&trouble);
            bool is_for_an_agent =
                entry->kind == SPOOL_REPORT && last_trouble->code == ERROR_UNAUTHORIZED;
            if (last_trouble->code != ERROR_INTERNAL && !is_for_an_agent) {
                break;
            }
        }
    }
    return last_trouble == NULL ||
           error_fail(error, (ErrorCode)last_trouble->code, "%s", last_trouble->message);
}

GPtrArray *spool_leases(void)
{
    g_autofree char *directory = spool_directory();
    g_autoptr(GPtrArray) names = list_directory(directory);
    GPtrArray *leases = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        SpoolKind kind = SPOOL_RUN;
        g_auto(GStrv) parts = parse_name(names->pdata[i], &kind);
        if (kind == SPOOL_REPORT) {
            g_ptr_array_add(leases, g_strdup(parts[PART_ID]));
        }
    }
    return leases;
}

static void describe_server(const char *root, const char *server, cJSON *list)
{
    g_autofree char *address = g_uri_unescape_string(server, NULL);
    g_autofree char *directory = g_build_filename(root, server, NULL);
    g_autoptr(GPtrArray) names = list_directory(directory);
    for (guint i = 0; i < names->len; i++) {
        SpoolKind kind = SPOOL_RUN;
        g_auto(GStrv) parts = parse_name(names->pdata[i], &kind);
        g_autofree char *path = g_build_filename(directory, names->pdata[i], NULL);
        if (parts != NULL || g_str_has_suffix(path, REFUSED_SUFFIX)) {
            cJSON *item = json_append_object(list);
            json_add_text_or_null(item, "server", address);
            cJSON_AddStringToObject(item, "state", parts != NULL ? "waiting" : "refused");
            cJSON_AddStringToObject(item, "file", path);
        }
    }
}

cJSON *spool_describe(void)
{
    g_autofree char *root = root_directory();
    g_autoptr(GPtrArray) servers = list_directory(root);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < servers->len; i++) {
        describe_server(root, servers->pdata[i], list);
    }
    return list;
}
