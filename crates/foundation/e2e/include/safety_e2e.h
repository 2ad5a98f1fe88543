/* End-to-end protection for the other end of a link: a base's controller, an emergency stop, an
 * ECU. C99 or C++, with no allocation, no tables and nothing to link. docs/e2e.md has the formats.
 *
 * SPDX-License-Identifier: Apache-2.0 */

#ifndef SAFETY_E2E_H
#define SAFETY_E2E_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { E2E_ID_BOTH, E2E_ID_ALT, E2E_ID_LOW, E2E_ID_NIBBLE } e2e_id_mode;

/* What both ends agree on. Leave what a profile does not use at 0. */
typedef struct {
    unsigned profile;     /* 1, 2, 4, 5, 6, 7, 8, 11, 22 or 44 */
    uint32_t data_id;     /* in all but 2 and 22 */
    uint8_t data_ids[16]; /* in 2 and 22 */
    e2e_id_mode id_mode;  /* in 1 and 11, whose counter and ID nibble follow the CRC here */
    size_t offset;        /* where the header starts, in bytes */
} e2e_link;

typedef enum {
    E2E_OK,
    E2E_ERROR,          /* not intact, or another link's */
    E2E_REPEATED,       /* its counter is that of the message before */
    E2E_WRONG_SEQUENCE, /* its counter is too far on; the count goes on from it */
    E2E_INITIAL,        /* the first intact message, whose counter proves nothing */
    E2E_UNTIMELY        /* too old, from the future, or older than the one before */
} e2e_status;

/* Set `max_delta` and `max_age_ns`, and leave the rest at 0. */
typedef struct {
    uint32_t max_delta; /* 3 lets two messages in a row be lost */
    int64_t max_age_ns; /* for e2e_unwrap; 0 if the two ends share no clock */
    bool has_heard;
    uint32_t counter;
    int64_t sent_ns;
} e2e_receiver;

/* Places and sizes are in bytes. A size of 0 is a field that is not sent, or a counter's nibble. */
typedef struct {
    uint8_t profile, header, crc_at, crc_size, length_at, length_size, counter_at, counter_size;
    uint8_t id_at, id_size;
    uint32_t last_counter, longest;
    uint64_t polynomial; /* reflected in the CRCs of 4 and 8 bytes */
} e2e_shape_;

/* An unknown profile gets a shape that no message fits. */
static inline const e2e_shape_ *e2e_shape_of_(const e2e_link *link) {
    static const e2e_shape_ shapes[] = {
        {1, 2, 0, 1, 0, 0, 0, 0, 0, 0, 14, 32, 0x1D},
        {2, 2, 0, 1, 0, 0, 0, 0, 0, 0, 15, 256, 0x2F},
        {4, 12, 8, 4, 0, 2, 2, 2, 4, 4, 0xFFFF, 4096, 0xC8DF352F},
        {5, 3, 0, 2, 0, 0, 2, 1, 0, 0, 0xFF, 4096, 0x1021},
        {6, 5, 0, 2, 2, 2, 4, 1, 0, 0, 0xFF, 4096, 0x1021},
        {7, 20, 0, 8, 8, 4, 12, 4, 16, 4, 0xFFFFFFFF, 0xFFFFFFFF, 0xC96C5795D7870F42},
        {8, 16, 0, 4, 4, 4, 8, 4, 12, 4, 0xFFFFFFFF, 0xFFFFFFFF, 0xC8DF352F},
        {11, 2, 0, 1, 0, 0, 0, 0, 0, 0, 14, 32, 0x1D},
        {22, 2, 0, 1, 0, 0, 0, 0, 0, 0, 15, 0xFFFFFFFF, 0x2F},
        {44, 12, 8, 4, 0, 2, 2, 2, 4, 4, 0xFFFF, 0xFFFF, 0xC8DF352F},
        {0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0},
    };
    const e2e_shape_ *shape = shapes;
    while (shape->profile != 0 && shape->profile != link->profile) shape++;
    return shape;
}

static inline bool e2e_fits_(const e2e_link *link, size_t size) {
    const e2e_shape_ *shape = e2e_shape_of_(link);
    return size <= shape->longest && link->offset <= size && size - link->offset >= shape->header;
}

static inline uint64_t e2e_get_(const uint8_t *at, unsigned size) {
    uint64_t number = 0;
    while (size--) number = number << 8 | *at++;
    return number;
}

static inline void e2e_put_(uint8_t *at, unsigned size, uint64_t number) {
    for (; size--; number >>= 8) at[size] = (uint8_t)number;
}

/* Bits above the CRC's size hold rubbish, which never moves down. */
static inline uint64_t e2e_feed_(const e2e_shape_ *shape, uint64_t crc, uint8_t byte) {
    const bool reflected = shape->crc_size >= 4;
    const unsigned top = 8u * shape->crc_size - 1;
    crc ^= reflected ? byte : (uint64_t)byte << (top - 7);
    for (int bit = 0; bit < 8; bit++) {
        const bool carry = (reflected ? crc : crc >> top) & 1;
        crc = (reflected ? crc >> 1 : crc << 1) ^ (carry ? shape->polynomial : 0);
    }
    return crc;
}

/* The CRC as a big-endian field. */
static inline uint64_t e2e_crc_(const e2e_link *link, const uint8_t *data, size_t size,
                                uint32_t counter) {
    const e2e_shape_ *shape = e2e_shape_of_(link);
    const unsigned profile = link->profile;
    const uint64_t ones = UINT64_MAX >> (64 - 8 * shape->crc_size);
    const uint8_t low = (uint8_t)link->data_id, high = (uint8_t)(link->data_id >> 8);
    const size_t at = link->offset + shape->crc_at;
    uint64_t crc = ones;
    if (profile == 1 || profile == 11) {
        crc = e2e_feed_(shape, 0, link->id_mode == E2E_ID_ALT && counter % 2 ? high : low);
        if (link->id_mode == E2E_ID_BOTH) crc = e2e_feed_(shape, crc, high);
        if (link->id_mode == E2E_ID_NIBBLE) crc = e2e_feed_(shape, crc, 0);
    }
    for (size_t i = 0; i < size; i++) {
        if (i < at || i >= at + shape->crc_size) crc = e2e_feed_(shape, crc, data[i]);
    }
    switch (profile) {
    case 1:
    case 11: return crc & ones;
    case 2:
    case 22: return ~e2e_feed_(shape, crc, link->data_ids[counter]) & ones;
    case 5:
        crc = e2e_feed_(shape, e2e_feed_(shape, crc, low), high) & ones;
        return (crc << 8 | crc >> 8) & ones;
    case 6: return e2e_feed_(shape, e2e_feed_(shape, crc, high), low) & ones;
    default: return ~crc & ones;
    }
}

/* Fills in a message's header with `*counter`, and advances that. A new link starts at 0, or at 1
 * in profiles 2 and 22. Returns false, and changes nothing, if the size or counter cannot be. */
static inline bool e2e_protect(const e2e_link *link, uint32_t *counter, uint8_t *data,
                               size_t size) {
    const e2e_shape_ *shape = e2e_shape_of_(link);
    if (!e2e_fits_(link, size) || *counter > shape->last_counter) return false;
    uint8_t *header = data + link->offset;
    if (shape->counter_size == 0) {
        const uint32_t upper = link->id_mode == E2E_ID_NIBBLE ? link->data_id >> 4 : header[1];
        header[1] = (uint8_t)((upper & 0xF0) | *counter);
    }
    e2e_put_(header + shape->length_at, shape->length_size, size);
    e2e_put_(header + shape->counter_at, shape->counter_size, *counter);
    e2e_put_(header + shape->id_at, shape->id_size, link->data_id);
    e2e_put_(header + shape->crc_at, shape->crc_size, e2e_crc_(link, data, size, *counter));
    *counter = *counter == shape->last_counter ? 0 : *counter + 1;
    return true;
}

/* Whether a message is intact and this link's. If so, `*counter` is its counter. */
static inline bool e2e_verify(const e2e_link *link, const uint8_t *data, size_t size,
                              uint32_t *counter) {
    const e2e_shape_ *shape = e2e_shape_of_(link);
    if (!e2e_fits_(link, size)) return false;
    const uint8_t *header = data + link->offset;
    *counter = (uint32_t)e2e_get_(header + shape->counter_at, shape->counter_size);
    if (shape->counter_size == 0) *counter = header[1] & 0x0Fu;
    return *counter <= shape->last_counter &&
           (!shape->length_size || e2e_get_(header + shape->length_at, shape->length_size) == size) &&
           (!shape->id_size || e2e_get_(header + shape->id_at, shape->id_size) == link->data_id) &&
           (link->id_mode != E2E_ID_NIBBLE || (uint32_t)(header[1] >> 4) == link->data_id >> 8) &&
           e2e_get_(header + shape->crc_at, shape->crc_size) == e2e_crc_(link, data, size, *counter);
}

static inline e2e_status e2e_follow_(const e2e_link *link, e2e_receiver *receiver,
                                     uint32_t counter) {
    const bool had_heard = receiver->has_heard;
    uint32_t delta = counter - receiver->counter;
    if (counter < receiver->counter) delta += e2e_shape_of_(link)->last_counter + 1;
    receiver->has_heard = true;
    receiver->counter = counter;
    if (!had_heard) return E2E_INITIAL;
    if (delta == 0) return E2E_REPEATED;
    return delta > receiver->max_delta ? E2E_WRONG_SEQUENCE : E2E_OK;
}

/* Checks a CAN frame's data. Use it only on E2E_OK, and stop when that has not come in time. */
static inline e2e_status e2e_check(const e2e_link *link, e2e_receiver *receiver,
                                   const uint8_t *data, size_t size) {
    uint32_t counter;
    return e2e_verify(link, data, size, &counter) ? e2e_follow_(link, receiver, counter) : E2E_ERROR;
}

/* Where the serialised message starts in the data of a safety_msgs/Protected. */
static inline size_t e2e_message_at(const e2e_link *link) {
    return link->offset + e2e_shape_of_(link)->header + sizeof(int64_t);
}

/* Completes the data of a safety_msgs/Protected whose message is already in its place. */
static inline bool e2e_wrap(const e2e_link *link, uint32_t *counter, uint8_t *data, size_t size,
                            int64_t now_ns) {
    const size_t at = e2e_message_at(link);
    if (size < at) return false;
    for (unsigned i = 0; i < 8; i++) data[at - 8 + i] = (uint8_t)((uint64_t)now_ns >> 8 * i);
    return e2e_protect(link, counter, data, size);
}

/* Like e2e_check, for the data of a safety_msgs/Protected. */
static inline e2e_status e2e_unwrap(const e2e_link *link, e2e_receiver *receiver,
                                    const uint8_t *data, size_t size, int64_t now_ns) {
    const int64_t future_tolerance_ns = 100000000;
    const size_t at = e2e_message_at(link);
    uint32_t counter;
    uint64_t bits = 0;
    if (size < at || !e2e_verify(link, data, size, &counter)) return E2E_ERROR;
    for (unsigned i = 1; i <= 8; i++) bits = bits << 8 | data[at - i];
    if (receiver->max_age_ns > 0) {
        const int64_t sent = (int64_t)bits, latest = now_ns + future_tolerance_ns;
        /* A newest time that lies in the future shows that the clock has stepped back. */
        const bool overtaken = sent < receiver->sent_ns && receiver->sent_ns <= latest;
        if (sent < now_ns - receiver->max_age_ns || sent > latest || overtaken) return E2E_UNTIMELY;
        receiver->sent_ns = sent;
    }
    return e2e_follow_(link, receiver, counter);
}

#endif
