// Counts the toggles of every net while frames flow steadily, and writes toggles.txt: the cycles, and then for each
// net its toggles and its cycles at 1. The count runs from one frame's last output beat to another's.
//   +warm_up=N      the frames until the output is steady
//   +pattern=N      the frames after which the distances between frames repeat
//   +counted=N      the frames to count
//   +frame_beats=N  the input beats of a frame
// It writes nothing if the testbench's +frames run out first.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "Vbench.h"
#include "verilated.h"

namespace {

// The input may run this much ahead of the output, or a design with two equally slow layers would take for ever to fill.
constexpr double TOLERANCE = 1.01;

struct Net {
    uint64_t toggles;
    uint64_t high;  // the times of its falls, less those of its rises
};

class Counter {
    std::vector<uint64_t> last;
    std::vector<Net> nets;
    uint64_t cycles = 0;

public:
    Counter(const QData* words, size_t count) : last(words, words + count), nets(64 * count) {}

    void sample(const QData* words) {
        for (size_t word = 0, count = last.size(); word < count; ++word) {
            const uint64_t now = words[word];
            Net* const first = nets.data() + 64 * word;
            for (uint64_t changed = now ^ last[word]; changed; changed &= changed - 1) {
                const int bit = __builtin_ctzll(changed);
                first[bit].toggles += 1;
                first[bit].high += (1 - 2 * (now >> bit & 1)) * cycles;
            }
            last[word] = now;
        }
        ++cycles;
    }

    bool write() const {
        FILE* const file = std::fopen("toggles.txt", "w");
        if (!file) return false;
        std::fprintf(file, "%" PRIu64 "\n", cycles);
        for (size_t net = 0; net < nets.size(); ++net) {
            const uint64_t still_high = (last[net / 64] >> net % 64 & 1) * cycles;
            std::fprintf(file, "%" PRIu64 " %" PRIu64 "\n", nets[net].toggles, nets[net].high + still_high);
        }
        return std::fclose(file) == 0;
    }
};

uint64_t setting(VerilatedContext& context, const std::string& name) {
    const char* const value = std::strchr(context.commandArgsPlusMatch((name + "=").c_str()), '=');
    return value ? std::strtoull(value + 1, nullptr, 10) : 1;
}

}  // namespace

int main(int argc, char** argv) {
    const auto context = std::make_unique<VerilatedContext>();
    context->commandArgs(argc, argv);
    const auto bench = std::make_unique<Vbench>(context.get());
    const uint64_t warm_up = setting(*context, "warm_up"), pattern = setting(*context, "pattern");
    const uint64_t counted = setting(*context, "counted"), frame_beats = setting(*context, "frame_beats");
    const uint64_t supply = setting(*context, "frames") * frame_beats;

    std::unique_ptr<Counter> counter;
    uint64_t beats = 0, last_frame = 0;
    std::vector<uint64_t> beats_by_frame;  // the input beats that had been taken when each frame came out
    const auto has_filled = [&](uint64_t frames) {
        const size_t out = beats_by_frame.size();
        return out > frames && beats - beats_by_frame[out - 1 - frames] <= TOLERANCE * frames * frame_beats;
    };

    bench->clk = 0;
    bench->eval();
    while (!bench->done && beats < supply) {
        bench->clk = 1;
        bench->eval();
        bench->clk = 0;
        bench->eval();
        if (counter) counter->sample(&bench->nets[0]);
        beats += bench->beat_enters;
        if (!bench->frame_leaves) continue;
        beats_by_frame.push_back(beats);
        if (counter && beats_by_frame.size() == last_frame) {
            if (has_filled(counted)) {
                if (!counter->write()) return 1;
                break;
            }
            counter.reset();
        }
        if (!counter && beats_by_frame.size() >= warm_up && has_filled(pattern)) {
            counter = std::make_unique<Counter>(&bench->nets[0], sizeof bench->nets / sizeof(QData));
            last_frame = beats_by_frame.size() + counted;
        }
    }
    std::puts("done:");
    bench->final();
    return 0;
}
