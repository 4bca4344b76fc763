// Holds a backend's declarations against a vendor's. Ours have void * for a handle and int for an
// enumeration, so types are compared by how they are passed. The compiler is the whole test.
#ifndef TESTS_HEADERS_SHAPE_HPP
#define TESTS_HEADERS_SHAPE_HPP

#include <cstddef>
#include <type_traits>

template <class Ours, class Theirs> constexpr bool passes_alike()
{
    if constexpr (std::is_void_v<Ours> || std::is_void_v<Theirs>) {
        return std::is_void_v<Ours>;
    } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
        return passes_alike<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
    } else {
        return sizeof(Ours) == sizeof(Theirs) &&
               std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> &&
               std::is_class_v<Ours> == std::is_class_v<Theirs> &&
               std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs> &&
               (std::is_enum_v<Theirs> || std::is_signed_v<Ours> == std::is_signed_v<Theirs>);
    }
}

template <class OurResult, class... Ours, class TheirResult, class... Theirs>
constexpr bool calls_alike(OurResult (*)(Ours...), TheirResult (*)(Theirs...))
{
    if constexpr (sizeof...(Ours) == sizeof...(Theirs)) {
        return passes_alike<OurResult, TheirResult>() && (passes_alike<Ours, Theirs>() && ...);
    }
    return false;
}

// NOLINTBEGIN(bugprone-macro-parentheses): they are parts of declarations
#define CHECK_FUNCTION(member, symbol, Return, parameters)                                         \
    static_assert(calls_alike(static_cast<Return(*) parameters>(nullptr), &symbol), #member);
#define CHECK_CONSTANT(name, value, official)                                                      \
    static_assert(static_cast<long long>(value) == static_cast<long long>(official), #name);
#define CHECK_MEMBER(Ours, ours, Theirs, theirs, start_bytes)                                      \
    static_assert(offsetof(Ours, ours) + (start_bytes) == offsetof(Theirs, theirs) &&              \
                      sizeof(Ours::ours) == sizeof(Theirs::theirs),                                \
                  #ours);
// NOLINTEND(bugprone-macro-parentheses)

#endif
