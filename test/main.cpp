#define BOOST_TEST_MODULE tm1flow
#include <boost/test/unit_test.hpp>
