/* The file of `gemmwatchd import`. */
#include "fuzz.h"

#include "export/file.h"

#include <sys/mman.h>
#include <unistd.h>

static bool read_rows(ExportReader *reader, GError **error)
{
    const GString *row = NULL;
    while (export_read_row(reader, &row, error)) {
        if (row == NULL) {
            return true;
        }
        g_assert_true(memchr(row->str, '\n', row->len) == row->str + row->len - 1);
    }
    return false;
}

static bool read_tables(ExportReader *reader, GError **error)
{
    while (true) {
        g_auto(ExportTable) table = {0};
        if (!export_read_table(reader, &table, error)) {
            return false;
        }
        if (table.name == NULL) {
            return true;
        }
        g_assert_true(g_utf8_validate(table.name, -1, NULL) && table.last_id >= 0);
        if (!read_rows(reader, error)) {
            return false;
        }
    }
}

/* Reading it through and looking for damage must agree on whether it is whole. */
void fuzz_export(const Input *input)
{
    int fd = memfd_create("export", MFD_CLOEXEC);
    g_assert_cmpint(write(fd, input->bytes, input->size_bytes), ==, input->size_bytes);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    GError *error = NULL;
    g_autoptr(ExportReader) reader = export_reader_open(path, &error);
    if (expect_outcome(reader != NULL, &error)) {
        g_assert_cmpint(export_schema_version(reader), >, 0);
        bool is_whole = expect_outcome(read_tables(reader, &error), &error);
        g_autoptr(ExportReader) again = export_reader_open(path, NULL);
        export_blame_damage(again, &error);
        g_assert_true(is_whole == (error == NULL));
        g_clear_error(&error);
    }
    close(fd);
}
