/* Apart from tcp.c, since only the kernel's own header has these parts of struct tcp_info. */
#include "transport/traffic.h"

#include <linux/tcp.h>
#include <math.h>
#include <netinet/in.h>
#include <sys/socket.h>

#define MICROSECONDS 1e6

double traffic_network_seconds(const struct traffic *traffic)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof info;

    if (getsockopt(traffic->socket, IPPROTO_TCP, TCP_INFO, &info, &size) != 0)
        return 0;
    return (double)traffic->round_trips * info.tcpi_min_rtt / MICROSECONDS +
           fmax(0, fmin(traffic->writing_seconds, (double)info.tcpi_busy_time / MICROSECONDS) -
                       (double)info.tcpi_rwnd_limited / MICROSECONDS);
}
