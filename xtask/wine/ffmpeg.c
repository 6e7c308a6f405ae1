/* Runs Linux's ffmpeg for a test under Wine, so that both systems are tested on the same files. */

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static void *wine(const char *library, const char *name) {
    return (void *)GetProcAddress(GetModuleHandleA(library), name);
}

static char *for_linux(const wchar_t *word) {
    char *(*path)(const wchar_t *) = wine("kernel32", "wine_get_unix_file_name");
    if (word[0] && word[1] == ':' && word[2] == '\\')
        return path(word);
    int size = WideCharToMultiByte(CP_UTF8, 0, word, -1, NULL, 0, NULL, NULL);
    char *text = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, word, -1, text, size, NULL, NULL);
    return text;
}

int wmain(int count, wchar_t **words) {
    /* A Linux program cannot write to Wine's pipes, so what it says goes by way of a file. */
    wchar_t folder[MAX_PATH], log[MAX_PATH];
    GetTempPathW(MAX_PATH, folder);
    GetTempFileNameW(folder, L"log", 0, log);

    char **call = calloc(count + 4, sizeof *call);
    call[0] = "/bin/sh";
    call[1] = "-c";
    call[2] = "exec ffmpeg \"$@\" </dev/null 2>\"$0\"";
    call[3] = for_linux(log);
    for (int at = 1; at < count; at++)
        call[3 + at] = for_linux(words[at]);
    LONG(WINAPI * run)(char **, int waits) = wine("ntdll", "__wine_unix_spawnvp");
    int status = run(call, 1);

    char said[4096];
    FILE *file = _wfopen(log, L"rb");
    for (size_t size; (size = fread(said, 1, sizeof said, file));)
        fwrite(said, 1, size, stderr);
    fclose(file);
    DeleteFileW(log);
    return status;
}
