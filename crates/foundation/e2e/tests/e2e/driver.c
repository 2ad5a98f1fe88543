/* Answers each line of its input with one call of the header:
 *   ACTION PROFILE ID ID_LIST MODE OFFSET COUNTER TIME MESSAGE */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "safety_e2e.h"

static size_t from_hex(const char *text, uint8_t *bytes) {
    size_t size = strlen(text) / 2;
    for (size_t i = 0; i < size; i++) sscanf(text + 2 * i, "%2" SCNx8, bytes + i);
    return size;
}

int main(void) {
    static e2e_link link;
    static e2e_receiver receiver;
    static char list[33], text[2001];
    static uint8_t data[1000];
    char action;
    unsigned mode;
    uint32_t counter;
    int64_t now;
    receiver.max_delta = 2;
    receiver.max_age_ns = 300000000;
    while (scanf(" %c %u %" SCNu32 " %32s %u %zu %" SCNu32 " %" SCNd64 " %2000s", &action,
                 &link.profile, &link.data_id, list, &mode, &link.offset, &counter, &now,
                 text) == 9) {
        const size_t size = from_hex(text, data);
        from_hex(list, link.data_ids);
        link.id_mode = (e2e_id_mode)mode;
        if (action == 'c') {
            printf("%d\n", (int)e2e_check(&link, &receiver, data, size));
        } else if (action == 'u') {
            printf("%d\n", (int)e2e_unwrap(&link, &receiver, data, size, now));
        } else if (action == 'v' && e2e_verify(&link, data, size, &counter)) {
            printf("%" PRIu32 "\n", counter);
        } else if ((action == 'p' && e2e_protect(&link, &counter, data, size)) ||
                   (action == 'w' && e2e_wrap(&link, &counter, data, size, now))) {
            for (size_t i = 0; i < size; i++) printf("%02x", data[i]);
            printf(" %" PRIu32 "\n", counter);
        } else {
            puts("refused");
        }
    }
    return 0;
}
