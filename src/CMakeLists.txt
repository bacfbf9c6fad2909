# Plumbing that the client and the emulator share. Request builders, escapers and decoders stay out of
# it: a mistake made on both sides of a test would cancel out.
add_library(tm1flow_plumbing
  text/base64.cpp
  text/names.cpp
  text/numbers.cpp)
tm1flow_configure(tm1flow_plumbing)
target_link_libraries(tm1flow_plumbing PRIVATE ICU::uc OpenSSL::Crypto)
